@ From RGB565 to planes. In: r0 the first row, r1 and r2 the sums for a pixel's first and second byte,
@ r3 the tile, r4 the stride.

    push    {{r6, r7}}
    mov     r12, r4
    movs    r4, r3
    adds    r4, #64
    mov     lr, r4
    movs    r5, r4
    adds    r5, #64
1:
.irp x, 0, 1, 2, 3, 4, 5, 6, 7
    ldrb    r6, [r0, #2 * \x]
    ldrb    r7, [r0, #2 * \x + 1]
    lsls    r6, #2
    lsls    r7, #2
    ldr     r6, [r1, r6]
    ldr     r7, [r2, r7]
    adds    r6, r7
    lsrs    r6, #2
    strb    r6, [r3, #\x]           @ Y
    lsrs    r6, #10
    strb    r6, [r5, #\x]           @ Cg
    lsrs    r6, #9
    strb    r6, [r4, #\x]           @ Co
.endr
    add     r0, r12
    adds    r3, #8
    adds    r4, #8
    adds    r5, #8
    cmp     r3, lr
    bne     1b
    pop     {{r6, r7}}
