@ The forward transform. In: r0 plane, r1 base or 0, r2 slices, r3 quiet, r12 the first row that may
@ be quiet. Out: r0 the end of the last row transformed. A word's halves are written (low, high).

    push    {{r3, r12}}
    push    {{r4-r11, lr}}
    sub     sp, #128

@ Stores the sum and the difference of two samples of \top and of \bottom, at r3 + \to. With a base,
@ whose complements are in r8 and r9, it adds 255 - base to each: so no half borrows.
.macro butterfly top, bottom, rotation, based, to:vararg
    uxtb16  r11, \top, ror #\rotation
.if \based
    uxtab16 r11, r11, r8, ror #\rotation
.endif
    uxtab16 r10, r11, \bottom, ror #\rotation
.if \based
    uxtab16 r10, r10, r9, ror #\rotation
.endif
    rsb     r11, r10, r11, lsl #1
    strd    r10, r11, \to
.endm

.macro complements
    ldr     r8, [r1], #4
    ldr     r9, [lr], #4
    mvn     r8, r8
    mvn     r9, r9
.endm

@ Folds rows y and 7 - y onto the stack, where each two columns get eight words.
.macro fold based
0:  ldrd    r4, r5, [r0], #8
    ldrd    r6, r7, [r12], #-8
.if \based
    complements
.endif
    butterfly r4, r6, 0, \based, [r3], #8
    butterfly r4, r6, 8, \based, [r3, #24]
.if \based
    complements
    sub     lr, #16
.endif
    butterfly r5, r7, 0, \based, [r3, #56]
    butterfly r5, r7, 8, \based, [r3, #88]
    cmp     r0, r12
    blo     0b
.endm

@ r1 becomes what that adds to a column's sum.
    mov     r3, sp
    add     r12, r0, #56
    cbnz    r1, 1f
    fold    0
    mov     r1, #8 * 128 * 0x10001
    b       2f
1:  add     lr, r1, #56
    fold    1
    ldr     r1, =8 * 255 * 0x10001

.if {V2} != 20 || {V3} != 17 || {V4} != 15 || {V6} != 8 || {V7} != 4
.error "the shifts and additions below multiply by these cosines"
.endif

@ Stores 17 p +- 21 q +- 12 r +- 4 s in row \v.
.macro odd v, p, by21, q, by12, r, by4, s
    add     lr, \p, \p, lsl #4
    \by21   lr, \q, r0, lr
    \by12   lr, \r, r3, lr
    \by4    lr, lr, \s, lsl #2
    str     lr, [r2, #16 * \v]
.endm

@ Down the columns, two at a time: (0, 2), (1, 3), (4, 6), (5, 7). The rows keep this order.
2:  movs    r0, #{V1}
    movs    r3, #{V5}
    add     r12, r2, #16
3:  pop     {{r4-r11}}              @ s0, d0, s1, d1, s2, d2, s3, d3
    odd     1, r7, mla, r5, mla, r9, add, r11
    odd     3, r5, mls, r9, mls, r11, sub, r7
    odd     5, r11, mls, r7, mla, r5, add, r9
    odd     7, r9, mls, r11, mls, r7, add, r5
    add     r5, r4, r10             @ outer
    add     r7, r6, r8              @ inner
    sub     r4, r4, r10             @ a
    sub     r6, r6, r8              @ b
    add     lr, r4, r4, lsl #2
    add     lr, lr, r6, lsl #1
    lsl     lr, #2
    str     lr, [r2, #16 * 2]       @ 20 a + 8 b
    add     r6, r6, r6, lsl #2
    rsb     r6, r6, r4, lsl #1
    lsls    r6, #2
    str     r6, [r2, #16 * 6]       @ 8 a - 20 b
    subs    r4, r5, r7
    rsb     r4, r4, r4, lsl #4
    str     r4, [r2, #16 * 4]       @ 15 (outer - inner)
    adds    r5, r7
    subs    r5, r1
    rsb     r5, r5, r5, lsl #4
    stm     r2!, {{r5}}             @ 15 (outer + inner)
    cmp     r2, r12
    bne     3b

@ From the bottom up, to the last row that is not quiet.
    sub     r0, r2, #16
    add     r1, r0, #16 * 8
    ldrd    r2, r3, [sp, #36]
    b       5f
4:  ldmdb   r1!, {{r4-r7}}
    smuad   r4, r4, r4
    smlad   r4, r5, r5, r4
    smuad   r6, r6, r6
    smlad   r6, r7, r7, r6
    adds    r4, r6
    bcs     6f
    cmp     r4, r2
    bhs     6f
5:  cmp     r1, r3
    bhi     4b
    subs    r1, #16

@ Along each row down to that one. With the two low bits clear, halving twice loses nothing.
@ The differences are halved only once, so their cosines are too.
6:  adr     r2, 8f
    ldm     r2, {{r8-r12}}          @ cosines (2, 6), (1, 7), (3, 5), -(1, 7), (4, 4)
7:  ldm     r0, {{r2-r5}}
    mvn     lr, #0x00030003
    and     r2, lr                  @ (x0, x2)
    and     r3, lr, r3, ror #16     @ (x3, x1)
    and     r4, lr                  @ (x4, x6)
    and     r5, lr, r5, ror #16     @ (x7, x5)
    shadd16 r6, r2, r5              @ (s0, s2)
    shsub16 r2, r2, r5
    shadd16 r7, r3, r4              @ (s3, s1)
    shsub16 r3, r3, r4
    pkhbt   r4, r2, r3, lsl #16     @ (d0, d3)
    pkhtb   r5, r2, r3, asr #16     @ (d1, d2)
    shadd16 r2, r6, r7              @ (outer, inner)
    shsub16 r3, r6, r7              @ (a, -b)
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
8:  .hword  {H2}, {H6}, {H1} / 2, {H7} / 2, {H3} / 2, {H5} / 2, -{H1} / 2, -{H7} / 2, {H4}, {H4}
    .ltorg
9:  pop     {{r4-r11, lr}}
    add     sp, #8

.irp name, butterfly, complements, fold, odd
.purgem \name
.endr
