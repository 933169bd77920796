@ The forward transform. In: r0 plane, r1 base, r2 slices, r3 quiet, r12 the first row that may be
@ quiet. Out: r0 the end of the last row transformed. A word's halves are written (low, high).

    push    {{r3, r12}}
    push    {{r4-r11, lr}}

@ Two samples of row \y of plane - base, times 16: each pass keeps only the top half of a product.
.macro difference to, y, shift
    ldr     \to, [r0, #8 * \y]
    ldr     r11, [r1, #8 * \y]
    and     \to, r12, \to, \shift #4
    and     r11, r12, r11, \shift #4
    ssub16  \to, \to, r11
.endm

.macro butterfly s, d, y, shift
    difference \s, \y, \shift
    difference lr, (7 - \y), \shift
    ssub16  \d, \s, lr
    sadd16  \s, \s, lr
.endm

.macro butterflies shift
    butterfly r3, r7, 0, \shift
    butterfly r4, r8, 1, \shift
    butterfly r5, r9, 2, \shift
    butterfly r6, r10, 3, \shift
.endm

@ Stores the top halves of r7 and r8 in row \v.
.macro put v
    pkhtb   r7, r8, r7, asr #16
    str     r7, [r2, #16 * \v]
.endm

@ Down the columns, two at a time: (0, 2), (1, 3), (4, 6), (5, 7). The rows keep this order.
    ldr     r12, =0x0ff00ff0
1:  butterflies lsl
    b       3f
2:  butterflies lsr
    adds    r0, #4
    adds    r1, #4
3:  shadd16 r11, r3, r6             @ outer
    shadd16 lr, r4, r5              @ inner
    ssub16  r3, r3, r6              @ a
    ssub16  r4, r4, r5              @ b
    shadd16 r5, r11, lr
    str     r5, [r2]
    shsub16 r5, r11, lr
    str     r5, [r2, #16 * 4]
    pkhbt   r11, r3, r4, lsl #16    @ (a, b) of the first column
    pkhtb   lr, r4, r3, asr #16     @ and of the second
    pkhbt   r3, r7, r10, lsl #16    @ (d0, d3)
    pkhtb   r4, r10, r7, asr #16
    pkhbt   r5, r8, r9, lsl #16     @ (d1, d2)
    pkhtb   r6, r9, r8, asr #16
    ldrd    r9, r10, 8f             @ C26, C17
    smuad   r7, r11, r9
    smuad   r8, lr, r9
    put     2
    smusdx  r7, r11, r9
    smusdx  r8, lr, r9
    put     6
    ldrd    r9, r11, 8f + 8         @ C35, -C17
    smuad   r7, r3, r10
    smuad   r8, r4, r10
    smlad   r7, r5, r9, r7
    smlad   r8, r6, r9, r8
    put     1
    smusd   r7, r3, r9
    smusd   r8, r4, r9
    smladx  r7, r5, r11, r7
    smladx  r8, r6, r11, r8
    put     3
    smuadx  r7, r3, r9
    smuadx  r8, r4, r9
    smlsd   r7, r5, r11, r7
    smlsd   r8, r6, r11, r8
    put     5
    smusdx  r7, r3, r10
    smusdx  r8, r4, r10
    smlsdx  r7, r9, r5, r7
    smlsdx  r8, r9, r6, r8
    put     7
@ The plane and the slices are aligned to 8, so bit 2 of each pointer counts the loops.
    adds    r2, #4
    lsls    r3, r2, #29
    bmi     2b
    lsls    r3, r0, #29
    bmi     1b

@ From the bottom up, to the last row that is not quiet.
    sub     r0, r2, #16
    add     r1, r0, #16 * 7
    ldrd    r2, r3, [sp, #36]
    b       5f
4:  ldm     r1, {{r4-r7}}
    smuad   r4, r4, r4
    smlad   r4, r5, r5, r4
    smlad   r4, r6, r6, r4
    smlad   r4, r7, r7, r4
    cmp     r4, r2
    bhs     6f
    subs    r1, #16
5:  cmp     r1, r3
    bhs     4b

@ Along each row down to that one.
6:  adr     r2, 8f
    ldm     r2, {{r8-r12}}          @ C26, C17, C35, -C17, C44
7:  ldm     r0, {{r2-r5}}
    ror     r4, r4, #16             @ (x6, x4)
    ror     r5, r5, #16             @ (x7, x5)
    sadd16  r6, r2, r5              @ (s0, s2)
    ssub16  r2, r2, r5
    sadd16  r7, r3, r4
    ssub16  r3, r3, r4
    ror     r7, r7, #16             @ (s3, s1)
    pkhbt   r4, r2, r3              @ (d0, d3)
    pkhbt   r5, r3, r2              @ (d1, d2)
    sadd16  r2, r6, r7              @ (outer, inner)
    ssub16  r3, r6, r7              @ (a, -b)
    smusd   r6, r2, r12
    smuadx  r7, r4, r10
    smlsd   r7, r5, r11, r7
    pkhtb   r7, r7, r6, asr #16     @ slices 4 and 5
    smuadx  r6, r3, r8
    smusdx  lr, r4, r9
    smlsdx  lr, r10, r5, lr
    pkhtb   lr, lr, r6, asr #16     @ 6 and 7
    smuad   r2, r2, r12
    smuad   r6, r4, r9
    smlad   r6, r5, r10, r6
    pkhtb   r2, r6, r2, asr #16     @ 0 and 1
    smusd   r3, r3, r8
    smusd   r6, r4, r10
    smladx  r6, r5, r11, r6
    pkhtb   r3, r6, r3, asr #16     @ 2 and 3
    stm     r0!, {{r2, r3, r7, lr}}
    cmp     r0, r1
    bls     7b
    b       9f

    .p2align 2
8:  .word   {C26}, {C17}, {C35}, {MINUS_C17}, {C44}
    .ltorg
9:  pop     {{r4-r11, lr}}
    add     sp, #8

.purgem difference
.purgem butterfly
.purgem butterflies
.purgem put
