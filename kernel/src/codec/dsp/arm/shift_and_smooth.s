@ Shifts a plane and smooths its edges. In: r0 plane, r1 left, r2 above, r3 out, r12 the limit across,
@ r4 the limit down.

    push    {{r2, r4-r11, lr}}

@ r12 becomes what takes a shift of \limit to 127, in each byte.
.macro headroom limit
    rsb     r12, \limit, #127
    mov     lr, #0x01010101
    mul     r12, lr, r12
.endm

@ lr becomes how far each byte of \a moves towards that of \b. The difference saturates only where
@ the shift is past the limit anyway. The shift is limited by saturating, once each way.
.macro shifts a, b
    eor     r2, \a, #0x80808080
    eor     lr, \b, #0x80808080
    qsub8   lr, lr, r2
    mov     r2, #0x04040404
    shadd8  r2, lr, r2
    shadd8  lr, lr, r2
    movs    r2, #0
    shadd8  lr, lr, r2
    qadd8   lr, lr, r12
    ssub8   lr, lr, r12
    mvn     r2, r12
    qadd8   lr, lr, r2
    ssub8   lr, lr, r2
.endm

@ Moves the last byte of \a and the first of \b by byte \n of lr. Neither carries.
.macro move a, b, n
    sxtb    r2, lr, ror #8 * \n
    add     \a, \a, r2, lsl #24
    sub     \b, r2
.endm

@ Four rows, shifted and smoothed across, to r4-r11.
.macro four_rows
    ldm     r1, {{r4, r6, r8, r10}}
    ldrd    r5, r2, [r0], #8
    ldrd    r7, lr, [r0], #8
    stm     r1!, {{r2, lr}}
    ldrd    r9, r2, [r0], #8
    ldrd    r11, lr, [r0], #8
    stm     r1!, {{r2, lr}}
    pkhtb   lr, r8, r4, asr #16
    pkhtb   r2, r10, r6, asr #16
    and     r2, #0xff00ff00
    uxtab16 r2, r2, lr, ror #8      @ the samples on the left of the edge
    pkhbt   lr, r5, r9, lsl #16
    bfi     lr, r7, #8, #8
    bfi     lr, r11, #24, #8        @ and on its right
    shifts  r2, lr
    move    r4, r5, 0
    move    r6, r7, 1
    move    r8, r9, 2
    move    r10, r11, 3
.endm

    headroom r12
    adds    r3, #8
    four_rows
    stm     r3!, {{r4-r11}}
    four_rows
    stm     r3, {{r4-r9}}

@ The last row takes the place of the one above, which is smoothed with the first.
    pop     {{r0, r4}}
    headroom r4
    ldr     r5, [r0]
    ldr     r6, [r0, #4]
    str     r10, [r0]
    str     r11, [r0, #4]
    ldrd    r7, r8, [r3, #-32]
    shifts  r5, r7
    uadd8   r5, r5, lr
    usub8   r7, r7, lr
    shifts  r6, r8
    uadd8   r6, r6, lr
    usub8   r8, r8, lr
    subs    r3, #40
    stm     r3, {{r5-r8}}
    pop     {{r5-r11, lr}}

.irp name, headroom, shifts, move, four_rows
.purgem \name
.endr
