@ The inverse transform. In: r0 slices, r1 the end of their columns in row 0, r2 base, r3 out.
@ A word's halves are written (low, high).

    push    {{r4-r11, lr}}
    add     r12, r0, #128
    push    {{r0-r3, r12}}

@ From rows \p and \q of two columns, (p, q) of the first and of the second.
.macro gather first, second, p, q, t, u
    ldr     \t, [r0, #16 * \p]
    ldr     \u, [r0, #16 * \q]
    pkhbt   \first, \t, \u, lsl #16
    pkhtb   \second, \u, \t, asr #16
.endm

@ Rows \y and 7 - \y of two columns.
.macro scatter even, odd, y
    sadd16  r1, \even, \odd
    str     r1, [r0, #16 * \y]
    ssub16  r1, \even, \odd
    str     r1, [r0, #16 * (7 - \y)]
.endm

@ Two even outputs of both columns: r10 is base + product, and \left is 2 base - that.
.macro mirror multiply, left, right
    \multiply r10, r8, r11, \left
    \multiply r1, r9, r11, \right
    rsb     \left, r10, \left, lsl #1
    rsb     \right, r1, \right, lsl #1
    pkhtb   r10, r1, r10, asr #16
    pkhtb   \left, \right, \left, asr #16
.endm

@ Down the columns, two at a time. The odd half goes to r2-r5.
1:  adr     r1, 8f
    ldm     r1, {{r1, r10-r12}}     @ one half, C17, C35, -C17
    gather  r6, r7, 1, 7, r2, r3
    gather  r8, r9, 3, 5, r2, r3
    smlad   r2, r6, r10, r1
    smlad   lr, r7, r10, r1
    smlad   r2, r8, r11, r2
    smlad   lr, r9, r11, lr
    pkhtb   r2, lr, r2, asr #16
    smlsd   r3, r6, r11, r1
    smlsd   lr, r7, r11, r1
    smladx  r3, r8, r12, r3
    smladx  lr, r9, r12, lr
    pkhtb   r3, lr, r3, asr #16
    smladx  r4, r6, r11, r1
    smladx  lr, r7, r11, r1
    smlsd   r4, r8, r12, r4
    smlsd   lr, r9, r12, lr
    pkhtb   r4, lr, r4, asr #16
    smlsdx  r5, r6, r10, r1
    smlsdx  lr, r7, r10, r1
    smlsdx  r5, r11, r8, r5
    smlsdx  lr, r11, r9, lr
    pkhtb   r5, lr, r5, asr #16
    gather  r6, r7, 0, 4, r10, r11
    gather  r8, r9, 2, 6, r10, r11
    ldrd    r10, r11, 8f + 16       @ C44, C26
    smlad   r12, r6, r10, r1        @ sums
    smlad   lr, r7, r10, r1
    smlsd   r6, r6, r10, r1         @ differences
    smlsd   r7, r7, r10, r1
    mirror  smlad, r12, lr
    scatter r10, r2, 0
    scatter r12, r5, 3
    mirror  smlsdx, r6, r7
    scatter r10, r3, 1
    scatter r6, r4, 2
    adds    r0, #4
    ldr     r1, [sp, #4]
    cmp     r0, r1
    blo     1b

@ Along the rows. The base, the output and the end of the slices stay on the stack.
    adr     r0, 8f + 24
    ldm     r0, {{r8-r12}}          @ a quarter of C17, C35, -C17, C44, C26
    pop     {{r0, r1}}
2:  ldm     r0!, {{r1-r4}}
    pkhbt   r5, r1, r3, lsl #16     @ (x0, x4)
    pkhtb   r1, r4, r1, asr #16     @ (x1, x7)
    pkhbt   r6, r2, r4, lsl #16     @ (x2, x6)
    pkhtb   r2, r3, r2, asr #16     @ (x3, x5)
    smuad   r3, r5, r11
    smusd   r5, r5, r11
    smlad   r4, r6, r12, r3         @ even 0
    rsb     r3, r4, r3, lsl #1      @ even 3
    smlsdx  r7, r6, r12, r5         @ even 1
    rsb     r5, r7, r5, lsl #1      @ even 2
    smlad   r6, r1, r8, r4
    smlad   r6, r2, r9, r6          @ y0
    rsb     r4, r6, r4, lsl #1      @ y7
    smladx  lr, r1, r9, r5
    smlsd   lr, r2, r10, lr         @ y2
    rsb     r5, lr, r5, lsl #1      @ y5
    pkhtb   r6, lr, r6, asr #16     @ (y0, y2)
    pkhtb   r4, r4, r5, asr #16     @ (y5, y7)
    smlsd   r5, r1, r9, r7
    smladx  r5, r2, r10, r5         @ y1
    rsb     r7, r5, r7, lsl #1      @ y6
    smlsdx  lr, r1, r8, r3
    smlsdx  lr, r9, r2, lr          @ y3
    rsb     r3, lr, r3, lsl #1      @ y4
    pkhtb   r5, lr, r5, asr #16     @ (y1, y3)
    pkhtb   r3, r7, r3, asr #16     @ (y4, y6)
    ldm     sp, {{r1, r2, lr}}
    ldr     r7, [r1], #4
    uxtab16 r6, r6, r7
    uxtab16 r5, r5, r7, ror #8
    ldr     r7, [r1], #4
    uxtab16 r3, r3, r7
    uxtab16 r4, r4, r7, ror #8
    usat16  r6, #8, r6
    usat16  r5, #8, r5
    usat16  r3, #8, r3
    usat16  r4, #8, r4
    orr     r6, r6, r5, lsl #8
    orr     r7, r3, r4, lsl #8
    stm     r2!, {{r6, r7}}
    strd    r1, r2, [sp]
    cmp     r0, lr
    blo     2b

@ Leaves the slices at zero.
    adr     r1, 8f + 44
    ldm     r1, {{r1-r8}}
.rept 4
    stmdb   r0!, {{r1-r8}}
.endr
    b       9f

    .p2align 2
8:  .word   0x8000, {C17}, {C35}, {MINUS_C17}, {C44}, {C26}
    .word   {Q17}, {Q35}, {MINUS_Q17}, {Q44}, {Q26}
    .zero   32
9:  add     sp, #12
    pop     {{r4-r11, lr}}

.purgem gather
.purgem scatter
.purgem mirror
