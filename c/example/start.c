// From reset to the C library's start-up, on QEMU's mps2-an386. A real project has its own.

#include <stdint.h>

#define CPACR (*(volatile uint32_t *)0xE000ED88)
#define FPU_ON (0xFu << 20)

extern void _start(void);

static void reset(void) {
    CPACR = FPU_ON;
    _start();
}

__attribute__((section(".vectors"))) const struct {
    uint32_t stack;
    void (*reset)(void);
} vectors = {.stack = 0x20400000, .reset = reset};
