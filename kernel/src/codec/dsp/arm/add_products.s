@ Products of one patch, which stays in r4 to r11, with others. In: r0 that patch, r1 the others,
@ r2 the sums, r3 their number times 256, plus the shift.

    push    {{r4-r11, lr}}
    ldm     r0, {{r4-r11}}

.macro two a, b
    ldm     r1!, {{r12, lr}}
    smlad   r0, r12, \a, r0
    smlad   r0, lr, \b, r0
.endm

1:  movs    r0, #0
    two     r4, r5
    two     r6, r7
    two     r8, r9
    two     r10, r11
    asrs    r0, r3
    ldr     r12, [r2]
    add     r0, r12
    stm     r2!, {{r0}}
    sub     r3, #256
    cmp     r3, #256
    bhs     1b
    pop     {{r4-r11, lr}}

.purgem two
