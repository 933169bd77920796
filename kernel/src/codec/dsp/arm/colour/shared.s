@ Stores Y, Co and Cg from R, G and B in r4, r5 and r6.
.macro store_planes
    uhadd8  r7, r4, r6              @ t
    uhsub8  r4, r4, r6
    uhsub8  r7, r5, r7
    usub8   r5, r5, r7
    eor     r4, #0x80808080
    eor     r7, #0x80808080
    str     r4, [r3, #64]
    str     r7, [r3, #128]
    str     r5, [r3], #8
.endm

@ The reverse. Only signed bytes can be clamped at both ends.
.macro load_colours
    ldr     r4, [r3, #64]
    ldr     r7, [r3, #128]
    ldr     r5, [r3], #8
.irp x, r4, r5, r7
    eor     \x, #0x80808080
.endr
    qsub8   lr, r5, r7              @ t
    qadd8   r5, r5, r7
    qsub8   r6, lr, r4
    qadd8   r4, lr, r4
.irp x, r4, r5, r6
    eor     \x, #0x80808080
.endr
.endm

@ Trades the odd bytes of \a for the even bytes of \b.
.macro trade_bytes a, b, spare
    eor     \spare, \b, \a, lsr #8
    and     \spare, #0x00ff00ff
    eor     \a, \a, \spare, lsl #8
    eors    \b, \spare
.endm
