/* Keeps all that the tpca_* functions reach, but throws away the code that panics. The link then
   fails at each place that refers to it. Every panic ends in rust_begin_unwind; the other patterns
   only make the linker name the kernel's line, and not one in core. */

SECTIONS {
    /DISCARD/ : {
        *(.text.*rust_begin_unwind* .text.*4core9panicking* .text.*4core*_fail*)
        *(.ARM.exidx*)
    }
    .text : { KEEP(*(.text.tpca_*)) *(.text .text.*) }
}
