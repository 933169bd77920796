@ Four pixels are three words, so a frame that is aligned is only read at aligned addresses.

.macro constants
    mov     r10, #0xff00ff00
.endm

.macro four
    ldr     r6, [r0]                @ r0 g0 b0 r1
    ldr     r7, [r0, #4]            @ g1 b1 r2 g2
    ldr     r8, [r0, #8]            @ b2 r3 g3 b3
    pkhbt   r4, r6, r7              @ r0 g0 r2 g2
    pkhbt   r5, r7, r8              @ g1 b1 g3 b3
    ldrh    r6, [r0, #2]
    pkhbt   r6, r6, r8, lsl #16     @ b0 r1 b2 r3
    and     r7, r10, r6             @ .. r1 .. r3
    and     r8, r10, r5             @ .. b1 .. b3
    and     r5, r10, r5, lsl #8     @ .. g1 .. g3
    uxtab16 r5, r5, r4, ror #8      @ G
    uxtab16 r4, r7, r4              @ R
    uxtab16 r6, r8, r6              @ B
    cbz     r2, 0f
    mov     r7, r4
    mov     r4, r6
    mov     r6, r7
0:  store_planes
.endm
