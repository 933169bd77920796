// Finds unaligned accesses on a Cortex-M, with UNALIGN_TRP.
//
// In a program that is compiled with -mno-unaligned-access, any of them ends it. In another, the
// instruction is run again with the trap off and with the MPU closing the forbidden bytes, and a
// breakpoint after it turns the trap back on.

#include <stdio.h>
#include <stdlib.h>

#include "machine.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CCR REGISTER(0xe000ed14)
#define CFSR REGISTER(0xe000ed28)
#define MPU_CTRL REGISTER(0xe000ed94)
#define MPU_RBAR REGISTER(0xe000ed9c)
#define MPU_RASR REGISTER(0xe000eda0)
#define UNALIGN_TRP (1u << 3)
#define UNALIGNED_FAULT (1u << 24)
#define MPU_ON_WITH_DEFAULT_MAP 5
#define BREAKPOINT 0xbe00

void forbid_unaligned_access(const void *bytes, size_t len) {
    MPU_RBAR = (uint32_t)bytes;
    MPU_RASR = (uint32_t)(__builtin_ctz(len) - 1) << 1 | 1;
    CCR |= UNALIGN_TRP;
}

#ifdef __ARM_FEATURE_UNALIGNED
static const bool may_be_unaligned = true;
#else
static const bool may_be_unaligned = false;

// Newlib's was compiled without that flag.
void *memcpy(void *to, const void *from, size_t len) {
    for (size_t i = 0; i < len; i++) {
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    return to;
}
#endif

__attribute__((used)) static void step(uint16_t *const *stacked) {
    static uint16_t *patched, original;
    uint16_t *const instruction = stacked[6];
    const uint32_t cause = CFSR;
    CFSR = cause;
    CCR ^= UNALIGN_TRP;
    if (instruction == patched) {
        *patched = original;
        patched = NULL;
    } else if (cause == UNALIGNED_FAULT && may_be_unaligned) {
        patched = instruction + (*instruction >= 0xe800 ? 2 : 1);
        original = *patched;
        *patched = BREAKPOINT;
    } else {
        CCR &= ~UNALIGN_TRP;
        fprintf(stderr, "a fault at %p, called from %p\n", (void *)instruction, (void *)stacked[5]);
        abort();
    }
    MPU_CTRL ^= MPU_ON_WITH_DEFAULT_MAP;
}

__attribute__((naked)) void hard_fault(void) {
    __asm__("mov r0, sp\n b step");
}
