.macro constants
.endm

.macro four
    ldr     r6, [r0]                @ r0 g0 b0 r1
    ldr     r7, [r0, #3]            @ r1 g1 b1 r2
    ldr     r8, [r0, #6]            @ r2 g2 b2 r3
    ldr     r9, [r0, #8]            @ b2 r3 g3 b3
    pkhbt   r4, r6, r8, lsl #16     @ r0 g0 r2 g2
    pkhbt   r5, r7, r9, lsl #8      @ r1 g1 r3 g3
    pkhtb   r6, r8, r6, asr #16     @ b0 .. b2 ..
    pkhtb   r7, r9, r7, asr #8      @ .. b1 .. b3
    and     r7, #0xff00ff00
    uxtab16 r6, r7, r6
    trade_bytes r4, r5, r7
    cbz     r2, 0f
    mov     r7, r4
    mov     r4, r6
    mov     r6, r7
0:  store_planes
.endm
