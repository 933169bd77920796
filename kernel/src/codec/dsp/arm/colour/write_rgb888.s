.macro constants
.endm

.macro four
    load_colours
    cbz     r2, 0f
    mov     r7, r4
    mov     r4, r6
    mov     r6, r7
0:  trade_bytes r4, r5, r7          @ r0 g0 r2 g2, and r1 g1 r3 g3
    strh    r4, [r0]
    strh    r5, [r0, #3]
    lsrs    r4, #16
    lsrs    r5, #16
    strh    r4, [r0, #6]
    strh    r5, [r0, #9]
    strb    r6, [r0, #2]
.irp at, 5, 8, 11
    lsrs    r6, #8
    strb    r6, [r0, #\at]
.endr
.endm
