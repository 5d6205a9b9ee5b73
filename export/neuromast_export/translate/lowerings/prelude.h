#include <stdint.h>

/* The arithmetic below needs a 32-bit int, and right shifts that keep the sign. */
typedef char needs_32_bit_int[sizeof(int) >= 4 && (-1 >> 1) == -1 ? 1 : -1];

/* Inlining every kernel turns the model's sizes into constants. */
#ifndef KERNEL
#if defined(__GNUC__)
#define KERNEL static inline __attribute__((always_inline, unused))
#else
#define KERNEL static inline
#endif
#endif

#ifndef UNROLL
#if defined(__clang__) && !defined(__OPTIMIZE_SIZE__)
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL
#endif
#endif

KERNEL int32_t min32(int32_t a, int32_t b) { return a < b ? a : b; }
KERNEL int32_t max32(int32_t a, int32_t b) { return a > b ? a : b; }
KERNEL int32_t abs32(int32_t a) { return a < 0 ? -a : a; }
