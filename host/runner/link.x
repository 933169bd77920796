/* The host defines FLASH, FLASH_BYTES, RAM, RAM_BYTES and STACK_BYTES.
   QEMU loads each section in place and clears the rest, so start-up has nothing to copy. */

SECTIONS {
    . = FLASH;
    .start : { *(.start) }
    .model : { *(.rodata.*tpca_runner*MODEL_BYTES*) }
    .code : { *(.text .text.* .rodata .rodata.* .srodata .srodata.*) }
    ASSERT(. <= FLASH + FLASH_BYTES, "the model and the code do not fit in flash")

    /* The stack comes first, so that an overflow leaves RAM and faults. */
    stack_bottom = RAM;
    stack_top = RAM + STACK_BYTES;
    . = stack_top;
    .data : { *(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.*) }
    free_start = ALIGN(8);
    free_end = RAM + RAM_BYTES;

    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab.* .eh_frame) }
}
