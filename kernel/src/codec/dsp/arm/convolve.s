@ The filter's two passes. In: r0 a window, with its plane after it, r1 the taps, r2 what each sum
@ of the second pass starts from.

    push    {{r0-r2, r4-r11, lr}}
    sub     sp, #192

@ Down the columns, two at a time in the halves of a word: 0 and 2, 1 and 3, 4 and 6, and so on.
@ The taps are in r2 to r6. lr takes 128 off both halves, and adds 2^15 to the low one for a while,
@ so that it does not borrow.
    ldrsh   r2, [r1, #0]
    ldrsh   r3, [r1, #2]
    ldrsh   r4, [r1, #4]
    ldrsh   r5, [r1, #6]
    ldrsh   r6, [r1, #8]
    movw    lr, #0x6000
    movt    lr, #0xe000
    mov     r1, sp

.macro read y, to
    ldr     \to, [r0, #12 * (\y)]
    uxtb16  \to, \to
.endm

.macro down y, a, b, c, d, e
    read    \y + 4, \e
    mla     r12, \a, r2, lr
    mla     r12, \b, r3, r12
    mla     r12, \c, r4, r12
    mla     r12, \d, r5, r12
    mla     r12, \e, r6, r12
    eor     r12, #0x8000
    str     r12, [r1, #24 * \y]
.endm

1:  read    0, r7
    read    1, r8
    read    2, r9
    read    3, r10
    down    0, r7, r8, r9, r10, r11
    down    1, r8, r9, r10, r11, r7
    down    2, r9, r10, r11, r7, r8
    down    3, r10, r11, r7, r8, r9
    down    4, r11, r7, r8, r9, r10
    down    5, r7, r8, r9, r10, r11
    down    6, r8, r9, r10, r11, r7
    down    7, r9, r10, r11, r7, r8
    tst     r0, #1
    ite     eq
    addeq   r0, #1
    addne   r0, #3
    adds    r1, #4
    add     r12, sp, #24
    cmp     r1, r12
    bne     1b

@ Across the rows. r8 has taps 0 and 2, r9 has 1 and 3, and r10 has 2 and 4.
    add     r1, sp, #192
    ldm     r1, {{r0, r2, r11}}
    adds    r0, #144
    ldr     r3, [r2, #10]
    ldr     r4, [r2, #14]
    ldrh    r5, [r2, #18]
    pkhbt   r8, r3, r4, lsl #16
    pkhtb   r9, r4, r3, asr #16
    pkhbt   r10, r4, r5, lsl #16
    mov     lr, sp

.macro put
    usat    r12, #8, r12, asr #18
    strb    r12, [r0], #1
.endm

@ Four samples, from the even and the odd columns of two groups of four.
.macro across even, odd, next_even, next_odd
    smlad   r12, \even, r8, r11
    smlad   r12, \odd, r9, r12
    smlabt  r12, \next_even, r10, r12
    put
    smlad   r12, \odd, r8, r11
    smlatb  r12, \even, r9, r12
    smlabt  r12, \next_even, r9, r12
    smlabt  r12, \next_odd, r10, r12
    put
    smlatb  r12, \even, r8, r11
    smlatb  r12, \odd, r9, r12
    smlad   r12, \next_even, r10, r12
    smlabt  r12, \next_odd, r9, r12
    put
    smlatb  r12, \odd, r8, r11
    smlad   r12, \next_even, r9, r12
    smlad   r12, \next_odd, r10, r12
    put
.endm

2:  ldm     lr!, {{r2-r7}}
    across  r2, r3, r4, r5
    across  r4, r5, r6, r7
    cmp     lr, r1
    bne     2b

    add     sp, #204
    pop     {{r4-r11, lr}}

.purgem read
.purgem down
.purgem put
.purgem across
