#include "machine.h"

#include <stdio.h>

size_t load(const char *name, void *bytes, size_t capacity) {
    FILE *file = fopen(name, "rb");
    assert(file != NULL);
    const size_t len = fread(bytes, 1, capacity, file);
    fclose(file);
    return len;
}

void save(const char *name, const void *bytes, size_t len) {
    FILE *file = fopen(name, "wb");
    assert(file != NULL);
    const size_t written = fwrite(bytes, 1, len, file);
    fclose(file);
    assert(written == len);
}

static uint32_t instructions(void) {
    uint32_t count = 0;
#if defined(__arm__)
    // The CMSDK timer counts down at 25 MHz, and an instruction takes 128 ns.
    volatile uint32_t *const timer = (volatile uint32_t *)0x40000000;
    enum { CTRL, VALUE, RELOAD };
    count = (uint32_t)((uint64_t)~timer[VALUE] * 10 / 32);
    timer[RELOAD] = timer[VALUE] = UINT32_MAX;
    timer[CTRL] = 1;
#elif defined(__riscv)
    __asm__ volatile(".insn i 0x73, 1, %0, zero, -1278" : "=r"(count));  // csrrw with minstret
#endif
    return count;
}

#define WATCHED_BYTES 16384
#define PAINT 0xa5

// The deepest byte of the stack that has been painted.
static uintptr_t deepest;

void start_measuring(void) {
    volatile uint8_t stack[WATCHED_BYTES];
    for (size_t i = 0; i < WATCHED_BYTES; i++) {
        stack[i] = PAINT;
    }
    deepest = (uintptr_t)stack;
    instructions();
}

void stop_measuring(const char *name) {
    uint32_t figures[2] = {instructions(), WATCHED_BYTES};
    for (const volatile uint8_t *at = (uint8_t *)deepest; *at == PAINT; at++) {
        figures[1]--;
    }
    save(name, figures, sizeof figures);
}

#ifndef __arm__
void forbid_unaligned_access(const void *bytes, size_t len) {
    (void)bytes, (void)len;
}
#endif
