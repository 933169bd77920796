@ Adds pairs of bases to slices. In: r0 the first pair, r1 where the last may be, r2 the weights,
@ r3 slices.

    mov     r4, r8
    push    {{r4, r6, r7}}
    mov     r12, r1
    mov     lr, r2
    mov     r8, r3
    movs    r1, #3                  @ A signed byte's offset has to be in a register.
    movs    r2, #5

@ Adds two entries, times the weights in r4 and r5, to the slice at r3 + \offset. Then moves r0 on.
.macro entries offset, step
    ldrsb   r6, [r0, r1]
    ldrsb   r7, [r0, r2]
    adds    r0, #\step
    muls    r6, r4
    muls    r7, r5
    adds    r6, r7
    ldrh    r7, [r3, #\offset]
    asrs    r6, #8
    adcs    r7, r6                  @ The last bit to be shifted out rounds.
    strh    r7, [r3, #\offset]
.endm

1:  mov     r6, lr
    ldrb    r4, [r0, #1]
    ldrb    r5, [r0, #2]
    lsls    r4, #1
    lsls    r5, #1
    ldrsh   r4, [r6, r4]
    ldrsh   r5, [r6, r5]
    ldrb    r3, [r0]
    movs    r6, #0x36
    ands    r3, r6
    lsls    r3, #1
    add     r3, r8
    entries 0, 1
    entries 2, 3
    entries 16, 1
    entries 18, 6
    cmp     r0, r12
    bls     1b
    pop     {{r4, r6, r7}}
    mov     r8, r4

.purgem entries
