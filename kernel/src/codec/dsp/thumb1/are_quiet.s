@ Takes the squares of slices from r2, down to zero. In: r0 the slices, r1 where they end.

    b       2f
1:
.rept 2
    ldm     r0!, {{r3, r4}}
.irp word, r3, r4
    sxth    r5, \word
    asrs    \word, #16
    muls    r5, r5
    muls    \word, \word
    adds    r5, \word
    subs    r2, r5
    blo     3f
.endr
.endr
2:  cmp     r0, r1
    blo     1b
    b       4f
3:  movs    r2, #0
4:
