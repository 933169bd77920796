.macro constants
    mov     r8, #0x07070707
    mov     r9, #0x03030303
    mov     r10, #0xe0e0e0e0
.endm

.macro four
    ldr     r4, [r0]
    ldr     r6, [r0, #4]
    cbz     r2, 0f
    rev16   r4, r4
    rev16   r6, r6
0:  pkhbt   r7, r4, r6, lsl #16
    pkhtb   r6, r6, r4, asr #16
    trade_bytes r7, r6, r4          @ the high bytes, and the low
    bic     r4, r7, r8
    and     r5, r8, r7, lsr #5
    orrs    r4, r5                  @ R
    and     r5, r10, r7, lsl #5
    and     r7, r9, r7, lsr #1
    orrs    r5, r7
    and     r7, r6, r10
    orr     r5, r5, r7, lsr #3      @ G
    eors    r7, r6
    and     r6, r8, r6, lsr #2
    orr     r6, r6, r7, lsl #3      @ B
    store_planes
.endm
