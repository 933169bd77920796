@ A cross of five taps over a window, with two sums in each of r9 and r10.
@ In: r0 the first sample, r1 the taps, r2 what each register starts from, r3 the result.

    push    {{r4-r11, lr}}
    ldrsh   r4, [r1, #0]
    ldrsh   r5, [r1, #2]
    ldrsh   r6, [r1, #4]
    ldrsh   r7, [r1, #6]
    ldrsh   r8, [r1, #8]
    add     r1, r3, #64
    mov     lr, #0x00ff00ff

@ Adds the four samples at \offset from r0, times \tap.
.macro add_word offset, tap
    ldr     r11, [r0, #\offset]
    uxtb16  r12, r11
    mla     r9, r12, \tap, r9
    uxtb16  r12, r11, ror #8
    mla     r10, r12, \tap, r10
.endm

@ Each sample of the middle word is also a neighbour of one beside it.
.macro four x
    ldr     r11, [r0, #\x]
    uxtb16  r12, r11
    mla     r9, r12, r4, r2
    mla     r10, r12, r5, r2
    uxtb16  r12, r11, ror #8
    mla     r9, r12, r6, r9
    mla     r10, r12, r4, r10
    ldr     r11, [r0, #\x - 1]
    uxtb16  r12, r11
    mla     r9, r12, r5, r9
    ldr     r11, [r0, #\x + 1]
    uxtb16  r12, r11, ror #8
    mla     r10, r12, r6, r10
    add_word \x - 12, r7
    add_word \x + 12, r8
    eor     r9, #0x8000
    eor     r10, #0x8000
    usat16  r9, #14, r9
    usat16  r10, #14, r10
    and     r9, lr, r9, lsr #6
    and     r10, lr, r10, lsr #6
    orr     r9, r9, r10, lsl #8
    str     r9, [r3], #4
.endm

1:  four    0
    four    4
    adds    r0, #12
    cmp     r3, r1
    bne     1b
    pop     {{r4-r11, lr}}

.purgem add_word
.purgem four
