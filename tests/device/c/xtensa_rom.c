// The arithmetic that an ESP8266 has in ROM, and that its compiler therefore leaves out of libgcc.
// Floats round to the nearest, with ties to even. No test makes an infinity or a NaN.

#include <stdbool.h>
#include <stdint.h>

#define SIGN 0x80000000u

uint64_t __udivmoddi4(uint64_t a, uint64_t b, uint64_t *rest);

uint32_t __udivsi3(uint32_t a, uint32_t b) {
    uint32_t quotient = 0;
    for (int bit = 31; bit >= 0; bit--) {
        if (a >> bit >= b) {
            a -= b << bit;
            quotient |= 1u << bit;
        }
    }
    return quotient;
}

uint32_t __umodsi3(uint32_t a, uint32_t b) {
    return a - b * __udivsi3(a, b);
}

static uint32_t magnitude(int32_t x) {
    return x < 0 ? -(uint32_t)x : (uint32_t)x;
}

int32_t __divsi3(int32_t a, int32_t b) {
    const uint32_t quotient = __udivsi3(magnitude(a), magnitude(b));
    return (int32_t)((a < 0) != (b < 0) ? -quotient : quotient);
}

uint64_t __muldi3(uint64_t a, uint64_t b) {
    uint64_t product = 0;
    for (; b != 0; a <<= 1, b >>= 1) {
        if (b & 1) {
            product += a;
        }
    }
    return product;
}

uint64_t __umulsidi3(uint32_t a, uint32_t b) {
    return __muldi3(a, b);
}

uint64_t __udivdi3(uint64_t a, uint64_t b) {
    uint64_t rest;
    return __udivmoddi4(a, b, &rest);
}

int64_t __divdi3(int64_t a, int64_t b) {
    const uint64_t quotient =
        __udivdi3(a < 0 ? -(uint64_t)a : (uint64_t)a, b < 0 ? -(uint64_t)b : (uint64_t)b);
    return (int64_t)((a < 0) != (b < 0) ? -quotient : quotient);
}

uint64_t __umoddi3(uint64_t a, uint64_t b) {
    uint64_t rest;
    __udivmoddi4(a, b, &rest);
    return rest;
}

// The calling convention passes a float as its bits. Its size is digits(x) * 2^exponent(x).
static int exponent(uint32_t x) {
    const int biased = x >> 23 & 0xff;
    return (biased == 0 ? 1 : biased) - 150;
}

static uint64_t digits(uint32_t x) {
    return (x & 0x7fffff) | (x & 0x7f800000 ? 0x800000 : 0);
}

// The float nearest to size * 2^power, where size is under 2^62.
static uint32_t nearest(uint32_t sign, uint64_t size, int power) {
    const int excess = size == 0 ? 0 : 40 - __builtin_clzll(size);
    const int shift = power + excess < -149 ? -149 - power : excess;
    if (size == 0 || shift > 62) {
        return sign;
    }
    size = shift <= 0 ? size << -shift
                      : (size + (1ull << (shift - 1)) - 1 + (size >> shift & 1)) >> shift;
    return sign | (((uint32_t)(power + shift + 149) << 23) + (uint32_t)size);
}

uint32_t __addsf3(uint32_t a, uint32_t b) {
    const bool is_first = (a & ~SIGN) >= (b & ~SIGN);
    const uint32_t large = is_first ? a : b, small = is_first ? b : a;
    const int gap = exponent(large) - exponent(small);
    if (gap > 32) {
        return large;
    }
    const uint64_t scaled = digits(large) << gap;
    const uint64_t sum = (a ^ b) & SIGN ? scaled - digits(small) : scaled + digits(small);
    return nearest((sum == 0 ? a & b : large) & SIGN, sum, exponent(small));
}

uint32_t __subsf3(uint32_t a, uint32_t b) {
    return __addsf3(a, b ^ SIGN);
}

uint32_t __mulsf3(uint32_t a, uint32_t b) {
    return nearest((a ^ b) & SIGN, digits(a) * digits(b), exponent(a) + exponent(b));
}

uint32_t __floatunsisf(uint32_t x) {
    return nearest(0, x, 0);
}

uint32_t __floatsisf(int32_t x) {
    return nearest((uint32_t)x & SIGN, magnitude(x), 0);
}

uint32_t __fixunssfsi(uint32_t x) {
    const int power = exponent(x);
    return (uint32_t)(power >= 0 ? digits(x) << power : power > -24 ? digits(x) >> -power : 0);
}
