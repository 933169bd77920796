@ The inverse transform. In: r0 slices, r1 base or 0, r2 out, r3 the columns in use, r12 the rows.
@ A word's halves are written (low, high), and V17 is the vertical cosines (1, 7).

    push    {{r4-r11, lr}}
    add     r4, r0, r3, lsl #1
    push    {{r0-r4, r12}}

@ From rows \p and \q of two columns, (p, q) of the first and of the second.
.macro gather first, second, p, q
    ldr     \second, [r0, #16 * \p]
    ldr     lr, [r0, #16 * \q]
    pkhbt   \first, \second, lr, lsl #16
    pkhtb   \second, lr, \second, asr #16
.endm

@ One output of both columns, rounded by r1: from r10 and r11, and perhaps from r6 and r7 too.
.macro output to, multiply, by, then, then_by
    \multiply \to, r10, \by, r1
    \multiply lr, r11, \by, r1
.ifnb \then
    \then   \to, \then_by, r6, \to
    \then   lr, \then_by, r7, lr
.endif
    pkhtb   \to, lr, \to, asr #16
.endm

@ Two even outputs of both columns: \to is \left + a product, and \left becomes \left - that.
.macro mirror to, multiply, left, right
    \multiply \to, r10, r12, \left
    \multiply r1, r11, r12, \right
    rsb     \left, \to, \left, lsl #1
    rsb     \right, r1, \right, lsl #1
    pkhtb   \to, r1, \to, asr #16
    pkhtb   \left, \right, \left, asr #16
.endm

@ Rows \y and 7 - \y of two columns.
.macro scatter even, odd, y
    sadd16  r1, \even, \odd
    str     r1, [r0, #16 * \y]
    ssub16  r1, \even, \odd
    str     r1, [r0, #16 * (7 - \y)]
.endm

@ Down the columns, two at a time. The odd half goes to r2-r5, and the even half to r6-r9.
1:  cmp     r12, #4
    bls     2f
    adr     r1, 10f
    ldm     r1, {{r1, r8, r9, r12}} @ one half, V17, V35, -V17
    gather  r10, r11, 1, 7
    gather  r6, r7, 3, 5
    output  r2, smlad, r8, smlad, r9
    output  r3, smlsd, r9, smladx, r12
    output  r4, smladx, r9, smlsd, r12
    output  r5, smlsdx, r8, smlsdx, r9
    gather  r8, r7, 0, 4
    gather  r10, r11, 2, 6
    ldrd    r6, r12, 10f + 16       @ V44, V26
    smlad   r9, r8, r6, r1          @ sums
    smlad   lr, r7, r6, r1
    smlsd   r8, r8, r6, r1          @ differences
    smlsd   r7, r7, r6, r1
    mirror  r6, smlad, r9, lr
    mirror  r10, smlsdx, r8, r7
    b       3f
2:  adr     r1, 11f                 @ The same from four rows.
    ldm     r1, {{r1, r3-r5, r7, r8, r12}}
    gather  r10, r11, 1, 3
    output  r2, smlad, r3
    output  r3, smlsd, r4
    output  r4, smlsd, r5
    output  r5, smlsd, r7
    gather  r10, r11, 0, 2
    output  r6, smlad, r8
    output  r9, smlsd, r8
    output  r8, smlsd, r12
    output  r10, smlad, r12
3:  scatter r6, r2, 0
    scatter r10, r3, 1
    scatter r8, r4, 2
    scatter r9, r5, 3
    adds    r0, #4
    ldrd    r1, r12, [sp, #16]
    cmp     r0, r1
    blo     1b

@ Finishes a row, and repeats up to the end in lr: (y0, y2), (y1, y3), (y4, y6), (y5, y7) are r3-r6.
.macro finish
    cbz     r1, 0f
    ldr     r7, [r1], #4
    uxtab16 r3, r3, r7
    uxtab16 r4, r4, r7, ror #8
    ldr     r7, [r1], #4
    uxtab16 r5, r5, r7
    uxtab16 r6, r6, r7, ror #8
0:  usat16  r3, #8, r3
    usat16  r4, #8, r4
    usat16  r5, #8, r5
    usat16  r6, #8, r6
    orr     r3, r3, r4, lsl #8
    orr     r5, r5, r6, lsl #8
    stm     r2!, {{r3, r5}}
    cmp     r0, lr
    blo     1b
.endm

@ Along the rows: from two columns, from four, or from all.
    ldm     sp, {{r0-r3}}
    add     lr, r0, #128
    str     lr, [sp, #8]
    cmp     r3, #4
    beq     4f
    bhi     5f
    adr     r3, 12f
    ldm     r3, {{r8-r11}}          @ H41, H43, H45, H47
1:  ldr     r7, [r0], #16
    smuad   r3, r7, r8
    smuad   r4, r7, r10
    pkhtb   r3, r4, r3, asr #16
    smuad   r4, r7, r9
    smuad   r5, r7, r11
    pkhtb   r4, r5, r4, asr #16
    smusd   r5, r7, r11
    smusd   r6, r7, r9
    pkhtb   r5, r6, r5, asr #16
    smusd   r6, r7, r10
    smusd   r7, r7, r8
    pkhtb   r6, r7, r6, asr #16
    finish
    b       6f

4:  adr     r3, 13f
    ldm     r3, {{r8-r12}}          @ H42, H46, H13, H37, H51
1:  ldrd    r3, r4, [r0], #16
    pkhbt   r7, r3, r4, lsl #16     @ (x0, x2)
    pkhtb   lr, r4, r3, asr #16     @ (x1, x3)
    smuad   r6, r7, r8              @ even 0
    smlad   r3, lr, r10, r6         @ y0
    rsb     r6, r3, r6, lsl #1      @ y7
    smusd   r5, r7, r9              @ even 2
    smlsd   r4, lr, r12, r5         @ y2
    rsb     r5, r4, r5, lsl #1      @ y5
    pkhtb   r3, r4, r3, asr #16
    pkhtb   r6, r6, r5, asr #16
    smusd   r5, r7, r8              @ even 3
    ldr     r4, 13f + 20            @ H75
    smlsd   r4, lr, r4, r5          @ y3
    rsb     r5, r4, r5, lsl #1      @ y4
    smuad   r7, r7, r9              @ even 1
    smlsd   lr, lr, r11, r7         @ y1
    rsb     r7, lr, r7, lsl #1      @ y6
    pkhtb   r4, r4, lr, asr #16
    pkhtb   r5, r7, r5, asr #16
    ldr     lr, [sp, #8]
    finish
    b       6f

5:  adr     r3, 14f
    ldm     r3, {{r8-r12}}          @ H17, H35, -H17, H44, H26
1:  strd    r1, r2, [sp]
    ldm     r0!, {{r3-r6}}
    pkhbt   r7, r3, r5, lsl #16     @ (x0, x4)
    pkhtb   r1, r6, r3, asr #16     @ (x1, x7)
    pkhbt   r3, r4, r6, lsl #16     @ (x2, x6)
    pkhtb   r2, r5, r4, asr #16     @ (x3, x5)
    smuad   r5, r7, r11
    smusd   r4, r7, r11
    smlad   r6, r3, r12, r5         @ even 0
    rsb     r5, r6, r5, lsl #1      @ even 3
    smlsdx  r7, r3, r12, r4         @ even 1
    rsb     r4, r7, r4, lsl #1      @ even 2
    smlad   r3, r1, r8, r6
    smlad   r3, r2, r9, r3          @ y0
    rsb     r6, r3, r6, lsl #1      @ y7
    smladx  lr, r1, r9, r4
    smlsd   lr, r2, r10, lr         @ y2
    rsb     r4, lr, r4, lsl #1      @ y5
    pkhtb   r3, lr, r3, asr #16
    pkhtb   r6, r6, r4, asr #16
    smlsd   r4, r1, r9, r7
    smladx  r4, r2, r10, r4         @ y1
    rsb     r7, r4, r7, lsl #1      @ y6
    smlsdx  lr, r1, r8, r5
    smlsdx  lr, r9, r2, lr          @ y3
    rsb     r5, lr, r5, lsl #1      @ y4
    pkhtb   r4, lr, r4, asr #16
    pkhtb   r5, r7, r5, asr #16
    ldm     sp, {{r1, r2, lr}}
    finish

@ Leaves the slices at zero.
6:  adr     r1, 15f
    ldm     r1, {{r1-r8}}
.rept 4
    stmdb   r0!, {{r1-r8}}
.endr
    b       9f

    .p2align 2
10: .word   0x8000
    .hword  {V1}, {V7}, {V3}, {V5}, -{V1}, -{V7}, {V4}, {V4}, {V2}, {V6}
11: .word   0x8000
    .hword  {V1}, {V3}, {V3}, {V7}, {V5}, {V1}, {V7}, {V5}, {V4}, {V2}, {V4}, {V6}
12: .hword  {H4}, {H1}, {H4}, {H3}, {H4}, {H5}, {H4}, {H7}
13: .hword  {H4}, {H2}, {H4}, {H6}, {H1}, {H3}, {H3}, {H7}, {H5}, {H1}, {H7}, {H5}
14: .hword  {H1}, {H7}, {H3}, {H5}, -{H1}, -{H7}, {H4}, {H4}, {H2}, {H6}
15: .zero   32
9:  add     sp, #24
    pop     {{r4-r11, lr}}

.irp name, gather, output, mirror, scatter, finish
.purgem \name
.endr
