@ Four pixels are three words, so a frame that is aligned is only written at aligned addresses.

.macro constants
    mov     r10, #0xff00ff00
.endm

.macro four
    load_colours
    cbz     r2, 0f
    mov     r7, r4
    mov     r4, r6
    mov     r6, r7
0:  and     r7, r10, r5, lsl #8
    uxtab16 r7, r7, r4              @ r0 g0 r2 g2
    and     r4, r10
    uxtab16 r4, r4, r6              @ b0 r1 b2 r3
    and     r6, r10
    uxtab16 r5, r6, r5, ror #8      @ g1 b1 g3 b3
    pkhbt   r6, r7, r4, lsl #16     @ r0 g0 b0 r1
    pkhbt   r7, r5, r7              @ g1 b1 r2 g2
    pkhtb   r5, r5, r4, asr #16     @ b2 r3 g3 b3
    str     r6, [r0]
    str     r7, [r0, #4]
    str     r5, [r0, #8]
.endm
