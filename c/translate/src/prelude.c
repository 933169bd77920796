// tpca: image compression for microcontrollers that learns its scene. tpca.h is the reference.
//
// This file is generated from the library's Rust source by scripts/package; do not edit it.
// It has no global state, and needs only memcmp, memcpy, memmove and memset of the C library.

// A fused multiply and add would round a paper model's features differently. Firmware is often
// built for size or for debugging, which would slow the inner loops.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("O2", "fp-contract=off")
#endif

#include "tpca.h"

#if UINTPTR_MAX != 0xffffffffu || __SIZEOF_INT__ != 4 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tpca.c is for 32-bit little-endian processors. On a PC, link the static library."
#endif

#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef uint8_t u8;
typedef uint16_t u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int i32;
typedef long long i64;
typedef float f32;

// A type for each alignment that a load or a store can promise: u32_1 may be at any address.
#define ALIGNED(type, bytes) typedef type type##_##bytes __attribute__((may_alias, aligned(bytes)))
#define UP_TO_2(type) ALIGNED(type, 1); ALIGNED(type, 2)
#define UP_TO_4(type) UP_TO_2(type); ALIGNED(type, 4)
ALIGNED(u8, 1);
ALIGNED(i8, 1);
UP_TO_2(u16);
UP_TO_2(i16);
UP_TO_4(u32);
UP_TO_4(i32);
UP_TO_4(f32);
UP_TO_4(u64);
ALIGNED(u64, 8);

#define ADDRESS(pointer) ((u32)(uintptr_t)(pointer))
#define POINTER(address) ((void *)(uintptr_t)(address))
#define AT(type, base, offset) (*(type *)POINTER((base) + (offset)))
#define CONSTANT(alignment) __attribute__((aligned(alignment), unused)) static const
// WebAssembly's stack is aligned to 16 bytes, and the code may rely on that.
#define FRAME(bytes) __attribute__((aligned(16))) u8 frame[bytes]
#define LOCAL __attribute__((unused))
// Rust has already inlined what pays. More would only add up the functions' stack frames.
#define FUNCTION __attribute__((noinline)) static
// LLVM leaves WebAssembly's loops rolled, and so would GCC, even in the kernel's DSP routines.
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED __attribute__((optimize("O2", "fp-contract=off", "unroll-loops")))
#endif
#define HELPER __attribute__((always_inline, unused)) static inline

// WebAssembly has one instruction for both, and a C library's memcpy is far faster than its memmove.
HELPER void copy(u32 to, u32 from, u32 len) {
    if (to - from >= len && from - to >= len) {
        __builtin_memcpy(POINTER(to), POINTER(from), len);
    } else {
        __builtin_memmove(POINTER(to), POINTER(from), len);
    }
}
HELPER void fill(u32 to, u32 byte, u32 len) { __builtin_memset(POINTER(to), (int)byte, len); }
HELPER u32 import_memcmp(u32 a, u32 b, u32 len) {
    return (u32)__builtin_memcmp(POINTER(a), POINTER(b), len);
}

HELPER u32 rotate32(u32 x, u32 left) { return x << (left & 31) | x >> (-left & 31); }
HELPER u64 rotate64(u64 x, u64 left) { return x << (left & 63) | x >> (-left & 63); }
HELPER u32 leading_zeros32(u32 x) { return x == 0 ? 32 : (u32)__builtin_clz(x); }
HELPER u64 leading_zeros64(u64 x) { return x == 0 ? 64 : (u64)__builtin_clzll(x); }
HELPER u32 trailing_zeros32(u32 x) { return x == 0 ? 32 : (u32)__builtin_ctz(x); }
HELPER u64 trailing_zeros64(u64 x) { return x == 0 ? 64 : (u64)__builtin_ctzll(x); }

typedef union {
    u32 bits;
    f32 value;
} pun;

HELPER f32 from_bits(u32 bits) { return ((pun){.bits = bits}).value; }
HELPER u32 to_bits(f32 value) { return ((pun){.value = value}).bits; }
HELPER f32 import_fmaxf(f32 a, f32 b) { return a < b || __builtin_isnan(a) ? b : a; }

// As Rust's `as`: the nearest integer in range, and 0 for NaN.
HELPER u32 saturate_unsigned(f32 x) { return x >= 0x1p32f ? 0xffffffffu : x > 0 ? (u32)x : 0; }
HELPER u32 saturate_signed(f32 x) {
    return x >= 0x1p31f ? 0x7fffffffu : x > -0x1p31f ? (u32)(i32)x : x < 0 ? 0x80000000u : 0;
}
