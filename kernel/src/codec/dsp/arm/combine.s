@ Adds pairs of bases to slices. In: r0 the first pair, r1 where the last may be, r2 the weights,
@ r3 slices.

    push    {{r4-r6, r8-r10}}
    add     r8, r3, #16
    mov     r9, #0xff00ff00
    mov     r10, #0x8000

@ Adds the four entries in r5, times the weights in r12, to the two slices at r4 in \row. With
@ each entry in the high byte of its half, the result is the top half of the product.
.macro half row
    and     r6, r9, r5, lsl #8
    and     r5, r9, r5
    smlad   r6, r6, r12, r10
    smlad   r5, r5, r12, r10
    pkhtb   r5, r5, r6, asr #16
    ldr     r6, [\row, r4, lsl #1]
    sadd16  r6, r6, r5
    str     r6, [\row, r4, lsl #1]
.endm

1:  ldrb    r5, [r0, #1]
    ldrb    r6, [r0, #2]
    ldrh    r5, [r2, r5, lsl #1]
    ldrh    r6, [r2, r6, lsl #1]
    pkhbt   r12, r5, r6, lsl #16
    ldrb    r4, [r0], #11
    and     r4, r4, #0x36
    ldr     r5, [r0, #-8]
    half    r3
    ldr     r5, [r0, #-4]
    half    r8
    cmp     r0, r1
    bls     1b
    pop     {{r4-r6, r8-r10}}

.purgem half
