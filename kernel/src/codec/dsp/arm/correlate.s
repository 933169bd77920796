@ The correlations of a residual. In: r0 a window, with its plane after it, r1 a plane, r2 the
@ limit in each byte, r3 the sums, r12 where each tap reads. Out: r0 the residual's sum.

    push    {{r4-r11, lr}}
    sub     sp, #128
    add     lr, sp, #128

@ The residual, four samples at a time: 0 and 2 in one word, then 1 and 3. r10 sums it.
    add     r8, r0, #144
    mov     r9, sp
    mov     r10, #0
    mov     r11, #0x00010001

@ Takes \from from \to, within 0 and the limit, in each byte.
.macro excess out, to, from
    uqsub8  \out, \to, \from
    uqsub8  r7, \out, r2
    subs    \out, r7
.endm

1:  ldr     r4, [r1], #4
    ldr     r5, [r8], #4
    excess  r6, r4, r5
    excess  r5, r5, r4
    uxtb16  r4, r6
    uxtb16  r7, r5
    ssub16  r4, r4, r7
    uxtb16  r6, r6, ror #8
    uxtb16  r7, r5, ror #8
    ssub16  r5, r6, r7
    smlad   r10, r4, r11, r10
    smlad   r10, r5, r11, r10
    stm     r9!, {{r4, r5}}
    cmp     r9, lr
    bne     1b

.macro four even, odd
    uxtb16  r11, r8
    uxtb16  r8, r8, ror #8
    smlad   r2, r11, \even, r2
    smlad   r2, r8, \odd, r2
.endm

@ One tap after another, from the last.
    movs    r1, #8
2:  push    {{r0, r1}}
    ldr     r2, [r3, r1, lsl #2]
    sub     r2, r2, r10, lsl #7
    ldrb    r1, [r12, r1]
    add     r0, r1
    add     r9, sp, #8
3:  ldm     r9!, {{r4-r7}}
    ldr     r8, [r0, #4]
    four    r6, r7
    ldr     r8, [r0], #12
    four    r4, r5
    cmp     r9, lr
    bne     3b
    pop     {{r0, r1}}
    str     r2, [r3, r1, lsl #2]
    subs    r1, #1
    bpl     2b

    mov     r0, r10
    add     sp, #128
    pop     {{r4-r11, lr}}

.purgem excess
.purgem four
