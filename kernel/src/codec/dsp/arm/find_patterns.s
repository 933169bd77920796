@ Finds the patterns of quads. In: r0 slices, r1 where they end, r2 the bound in each half, r3 out.

    push    {{r4-r10, lr}}
    lsl     r12, r2, #1
    mov     r10, #0
    mov     lr, #1
    movt    lr, #2

@ 1 for a low half that is outside, and 2 for a high one. Below -bound, the sum is large as an
@ unsigned number.
.macro outside x
    sadd16  \x, \x, r2
    usub16  \x, \x, r12
    sel     \x, lr, r10
.endm

1:  ldm     r0!, {{r4-r7}}
.irp x, r4, r5, r6, r7
    outside \x
.endr
    orr     r4, r4, r5, lsl #8
    orr     r5, r6, r7, lsl #8
    ldm     r0!, {{r6-r9}}
.irp x, r6, r7, r8, r9
    outside \x
.endr
    orr     r4, r4, r6, lsl #2
    orr     r4, r4, r7, lsl #10     @ the two quads on the left
    orr     r5, r5, r8, lsl #2
    orr     r5, r5, r9, lsl #10     @ and on the right
    pkhbt   r6, r4, r5, lsl #16
    pkhtb   r7, r5, r4, asr #16
    orrs    r6, r7
    str     r6, [r3], #8
    cmp     r0, r1
    blo     1b
    pop     {{r4-r10, lr}}

.purgem outside
