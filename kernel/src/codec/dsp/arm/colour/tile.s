@ Runs a macro `four` down the left half of a tile, and then down the right. In: r0 the first row,
@ r1 the stride, r2 whether the format is swapped, r3 the tile. `four` moves r3 to the next row, and
@ may use r4-r11 and lr, some of which `constants` has set.

    push    {{r4-r11, lr}}
    constants
1:  add     r12, r3, #64
2:  four
    add     r0, r1
    cmp     r3, r12
    bne     2b
    sub     r0, r0, r1, lsl #3
    adds    r0, #{HALF}
    subs    r3, #60
    lsls    r4, r3, #29             @ The tile is aligned to 8.
    bmi     1b
    pop     {{r4-r11, lr}}

.irp name, constants, four, store_planes, load_colours, trade_bytes
.purgem \name
.endr
