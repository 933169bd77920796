.macro constants
    mov     r8, #0x04040404
    mov     r9, #0x02020202
    mov     r10, #0x1f1f1f1f
.endm

.macro four
    load_colours
.irp x, r4, r6                      @ Rounds, as `to_rgb565` does.
    uqadd8  \x, \x, r8
    and     r7, \x, #0xe0e0e0e0
    sub     \x, \x, r7, lsr #5
.endr
    uqadd8  r5, r5, r9
    and     r7, r5, #0xc0c0c0c0
    sub     r5, r5, r7, lsr #6
    and     r4, #0xf8f8f8f8
    and     r7, r5, #0xe0e0e0e0
    orr     r4, r4, r7, lsr #5      @ the high bytes
    and     r6, r10, r6, lsr #3
    and     r5, #0x1c1c1c1c
    orr     r5, r6, r5, lsl #3      @ the low bytes
    trade_bytes r4, r5, r7
    pkhbt   r6, r4, r5, lsl #16
    pkhtb   r7, r5, r4, asr #16
    cbz     r2, 0f
    rev16   r6, r6
    rev16   r7, r7
0:  str     r6, [r0]
    str     r7, [r0, #4]
.endm
