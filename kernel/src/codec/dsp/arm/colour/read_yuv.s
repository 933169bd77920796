.macro constants
    mov     r11, #0x8000
.endm

@ One channel, from the lumas in r8 and r9, and the two pairs' (U, V) in r10 and lr.
.macro channel to, u, v
    movw    r7, #\u & 0xffff
.if \v
    movt    r7, #\v & 0xffff
.endif
    smlad   \to, r10, r7, r11
    smlad   r7, lr, r7, r11
    pkhtb   r7, r7, \to, asr #16
    uxtab16 \to, r7, r8
    uxtab16 r7, r7, r9
    usat16  \to, #8, \to
    usat16  r7, #8, r7
    orr     \to, \to, r7, lsl #8
.endm

.macro four
    ldr     r4, [r0]
    ldr     r5, [r0, #4]
    cbz     r2, 0f
    rev16   r4, r4
    rev16   r5, r5
0:  pkhbt   r8, r4, r5, lsl #16     @ y0 .. y2 ..
    pkhtb   r9, r5, r4, asr #16     @ y1 .. y3 ..
    and     r10, r4, #0xff00ff00
    and     lr, r5, #0xff00ff00
    eor     r10, #0x80008000        @ 256 (U - 128, V - 128)
    eor     lr, #0x80008000
    channel r4, 0, {RED_V}
    channel r5, {GREEN_U}, {GREEN_V}
    channel r6, {BLUE_U}, 0
    store_planes
.purgem channel
.endm
