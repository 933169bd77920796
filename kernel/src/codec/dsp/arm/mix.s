@ A weighted sum of planes, sixteen samples at a time, with two sums in each of r4 to r11.
@ In: r0 the first term, r1 the end of the terms, r2 what each register starts from, r3 the result.

    push    {{r4-r11, lr}}
    mov     r12, #0
    push    {{r0-r3, r12}}

@ Adds the four samples at \offset from r2, times r3.
.macro add_word offset, even, odd
    ldr     r12, [r2, #\offset]
    uxtb16  lr, r12
    mla     \even, lr, r3, \even
    uxtb16  lr, r12, ror #8
    mla     \odd, lr, r3, \odd
.endm

@ Takes the bias off the low halves, and packs four clamped samples into \even. r12 is 0x00ff00ff.
.macro pack even, odd
    eor     \even, #0x8000
    eor     \odd, #0x8000
    usat16  \even, #14, \even
    usat16  \odd, #14, \odd
    and     \even, r12, \even, lsr #6
    and     \odd, r12, \odd, lsr #6
    orr     \even, \even, \odd, lsl #8
.endm

@ The last word on the stack is how far through the planes the sums are.
1:  mov     r4, r2
.irp sum, r5, r6, r7, r8, r9, r10, r11
    mov     \sum, r2
.endr
2:  ldr     r12, [sp, #16]
    ldm     r0!, {{r2, r3}}
    sxth    r3, r3
    add     r2, r12
    add_word 0, r4, r8
    add_word 4, r5, r9
    add_word 8, r6, r10
    add_word 12, r7, r11
    cmp     r0, r1
    bne     2b

    mov     r12, #0x00ff00ff
    pack    r4, r8
    pack    r5, r9
    pack    r6, r10
    pack    r7, r11
    ldm     sp, {{r0-r3, r12}}
    add     r3, r12
    stm     r3, {{r4-r7}}
    add     r12, #16
    str     r12, [sp, #16]
    cmp     r12, #64
    bne     1b

    add     sp, #20
    pop     {{r4-r11, lr}}

.purgem add_word
.purgem pack
