@ The forward transform. In: r0 plane, r1 base or 0, r2 slices, r3 quiet, r4 the first row that may
@ be quiet. Out: r0 the end of the last row transformed. A word's halves are written (low, high).

    mov     r12, r4
    mov     r4, r8
    mov     r5, r9
    push    {{r2-r7}}
    mov     r9, r2

@ Multiplies \x by a constant, which it leaves in r7.
.macro times x, constant
.if \constant < 256
    movs    r7, #\constant
.else
    ldr     r7, =\constant
.endif
    muls    \x, r7
.endm

@ The odd half of a pass in nine products, from d0-d3 in r0-r3 to outputs 1, 3, 5 and 7 there.
.macro odd c1, c3, c5, c7
    adds    r4, r1, r3
    adds    r5, r0, r2
    adds    r6, r4, r5
    times   r6, \c3
    times   r4, (\c3 + \c5)
    times   r5, (\c3 - \c5)
    subs    r4, r6, r4
    subs    r5, r6, r5
    adds    r6, r0, r3
    times   r6, (\c3 - \c7)
    times   r0, (\c1 + \c3 - \c5 - \c7)
    times   r3, (\c3 + \c5 - \c1 - \c7)
    subs    r0, r6
    subs    r3, r6
    adds    r6, r1, r2
    times   r6, (\c1 + \c3)
    times   r1, (\c1 + \c3 + \c5 - \c7)
    times   r2, (\c1 + \c3 - \c5 + \c7)
    subs    r1, r6
    subs    r2, r6
    adds    r0, r5
    adds    r1, r4
    adds    r2, r5
    adds    r3, r4
.endm

@ The even half, from s0-s3 in r0-r3 to outputs 0, 2, 4 and 6 there.
.macro even c2, c4, c6
    adds    r4, r0, r3
    subs    r3, r0, r3
    adds    r5, r1, r2
    subs    r6, r1, r2
    adds    r0, r4, r5
    subs    r2, r4, r5
    times   r0, \c4
    muls    r2, r7
    adds    r4, r3, r6
    times   r4, \c6
    times   r3, (\c2 - \c6)
    times   r6, (\c2 + \c6)
    adds    r1, r4, r3
    subs    r3, r4, r6
.endm

@ Takes two samples of the base from the halves of \x. The base may be unaligned.
.macro less x, at
    ldrb    r3, [r1, #\at % 32]
    subs    \x, r3
    ldrb    r3, [r1, #\at % 32 + 2]
    lsls    r3, #16
    subs    \x, r3
.endm

@ Samples (0, 2) and (1, 3) of the word at \at.
.macro samples first, second, at, based
    ldr     \first, [r0, #\at]
    lsrs    \second, \first, #8
    ands    \first, r2
    ands    \second, r2
.if \based
    less    \first, \at
    less    \second, (\at + 1)
.endif
.endm

.macro push_butterflies
    adds    r3, r4, r5
    subs    r4, r4, r5
    adds    r5, r6, r7
    subs    r6, r6, r7
    push    {{r3-r6}}
.endm

@ Pushes the sums and differences of rows y and 7 - y. A byte's offset reaches only half the base.
.macro fold based
.irp y, 3, 2, 1, 0
    samples r4, r6, (8 * \y + 4), \based
.if \based
    adds    r1, #32
.endif
    samples r5, r7, (60 - 8 * \y), \based
    push_butterflies
    samples r5, r7, (56 - 8 * \y), \based
.if \based
    subs    r1, #32
.endif
    samples r4, r6, (8 * \y), \based
    push_butterflies
.endr
.endm

@ r8 is what grey adds to the top row, negated.
    ldr     r2, =0x00ff00ff
    cmp     r1, #0
    beq     1f
    b       2f
1:  ldr     r1, =-8 * 128 * {V4} * 0x10001
    mov     r8, r1
    fold    0
    b       3f
    .ltorg
2:  movs    r3, #0
    mov     r8, r3
    fold    1

@ Down the columns, two at a time: (0, 2), (1, 3), (4, 6), (5, 7). The rows keep this order.
3:  mov     r0, r9
    adds    r0, #16
    mov     lr, r0
4:  ldr     r0, [sp, #4]
    ldr     r1, [sp, #36]
    ldr     r2, [sp, #68]
    ldr     r3, [sp, #100]
    odd     {V1}, {V3}, {V5}, {V7}
    mov     r4, r9
    str     r0, [r4, #16 * 1]
    str     r1, [r4, #16 * 3]
    str     r2, [r4, #16 * 5]
    str     r3, [r4, #16 * 7]
    ldr     r0, [sp]
    ldr     r1, [sp, #32]
    ldr     r2, [sp, #64]
    ldr     r3, [sp, #96]
    even    {V2}, {V4}, {V6}
    add     r0, r8
    mov     r4, r9
    str     r1, [r4, #16 * 2]
    str     r2, [r4, #16 * 4]
    str     r3, [r4, #16 * 6]
    stm     r4!, {{r0}}
    mov     r9, r4
    add     sp, #8
    cmp     r4, lr
    bne     4b
    add     sp, #96

@ Takes the squares of four halves from r5, and leaves the loop if they use it up.
.macro spend a, b
    sxth    r4, \a
    asrs    \a, #16
    muls    r4, r4
    muls    \a, \a
    adds    \a, r4
    sxth    r4, \b
    asrs    \b, #16
    muls    r4, r4
    muls    \b, \b
    adds    \b, r4
    adds    \a, \b
    subs    r5, \a
    bls     7f
.endm

@ From the bottom up, to the last row that is not quiet.
    movs    r7, #16 * 6
    add     r7, lr
    pop     {{r0, r6}}
    mov     r9, r0
    b       6f
5:  movs    r3, r7
    ldm     r3, {{r0-r3}}
    movs    r5, r6
    spend   r0, r1
    spend   r2, r3
    subs    r7, #16
6:  cmp     r7, r12
    bhs     5b

@ The top 14 bits of each half of \low.
.macro halves low, high
    asrs    \high, \low, #18
    lsls    \low, #16
    asrs    \low, #18
.endm

@ Stores the top halves of r0-r3 as every second slice of the row, from \u on.
.macro put u
    mov     r4, r9
.irp n, 0, 1, 2, 3
    asrs    r\n, #16
    strh    r\n, [r4, #2 * (\u + 2 * \n)]
.endr
.endm

@ Along each row down to that one.
7:  mov     r12, r7
    mov     r4, r9
8:  ldm     r4, {{r0, r1, r4, r5}}
    halves  r0, r2                  @ x0, x2
    halves  r5, r3                  @ x5, x7
    adds    r6, r0, r3
    subs    r0, r0, r3
    adds    r7, r2, r5
    subs    r2, r2, r5
    push    {{r6, r7}}              @ s0, s2
    halves  r1, r3                  @ x1, x3
    halves  r4, r5                  @ x4, x6
    adds    r6, r1, r5
    subs    r1, r1, r5
    adds    r7, r3, r4
    subs    r3, r3, r4
    push    {{r6, r7}}              @ s1, s3
    odd     {H1}, {H3}, {H5}, {H7}
    put     1
    pop     {{r1, r3}}
    pop     {{r0, r2}}
    even    {H2}, {H4}, {H6}
    put     0
    adds    r4, #16
    mov     r9, r4
    cmp     r4, r12
    bls     8b
    b       9f
    .ltorg

9:  movs    r0, r4
    pop     {{r4-r7}}
    mov     r8, r4
    mov     r9, r5

.irp name, times, odd, even, less, samples, push_butterflies, fold, spend, halves, put
.purgem \name
.endr
