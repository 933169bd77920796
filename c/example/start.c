// From reset to the C library's start-up, on QEMU's mps2-an386. A real project has its own.

#include <stdint.h>
#include <stdlib.h>

#define CPACR (*(volatile uint32_t *)0xE000ED88)
#define FPU_ON (0xFu << 20)

extern void _start(void);

static void reset(void) {
    CPACR = FPU_ON;
    _start();
}

// A program may define its own.
__attribute__((weak)) void hard_fault(void) {
    abort();
}

__attribute__((section(".vectors"))) const struct {
    uint32_t stack;
    void (*handlers[3])(void);
} vectors = {.stack = 0x20400000, .handlers = {reset, NULL, hard_fault}};
