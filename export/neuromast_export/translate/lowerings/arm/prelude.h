/* Cortex-M4, M7 and M33, and 32-bit Cortex-A, can work on two 16-bit values at once. */
#if defined(__ARM_FEATURE_SIMD32) && defined(__ARM_FEATURE_UNALIGNED) && defined(__ARMEL__) && \
    (defined(__clang__) || __GNUC__ >= 10)
#include <arm_acle.h>
#define HAS_PAIRS

KERNEL int32_t load_word(const void *bytes)
{
    int32_t word;
    __builtin_memcpy(&word, bytes, 4);
    return word;
}

/* Return the dot product of `groups` fours of weights and inputs, plus `total`. */
KERNEL int32_t dot_fours(const int8_t *weights, const int16_t *x, int32_t groups, int32_t total)
{
    UNROLL
    for (int32_t i = 0; i < 4 * groups; i += 4) {
        uint32_t four = (uint32_t)load_word(&weights[i]);
        uint32_t first = (uint32_t)load_word(&x[i]), second = (uint32_t)load_word(&x[i + 2]);
        int32_t even = (int32_t)((first & 0xFFFFu) | second << 16);
        int32_t odd = (int32_t)(first >> 16 | (second & 0xFFFF0000u));
        total = __smlad(__sxtb16((int32_t)four), even, total);
        total = __smlad(__sxtb16((int32_t)(four >> 8 | four << 24)), odd, total);
    }
    return total;
}

/* Take one word into a pair of least and a pair of largest values. */
KERNEL void widen_pair(int32_t pair, uint32_t *lows, uint32_t *highs)
{
    (void)__ssub16(pair, (int32_t)*lows);
    *lows = __sel(*lows, (uint32_t)pair);
    (void)__ssub16(pair, (int32_t)*highs);
    *highs = __sel((uint32_t)pair, *highs);
}

/* For eight values or more. The last eight may overlap, as a value seen twice changes nothing. */
static __attribute__((noinline, unused)) void widen_pairs(const int16_t *values, int32_t count,
                                                          int16_t *extremes)
{
    const int16_t *last = &values[count - 8];
    uint32_t lows = (uint16_t)extremes[0] * 0x10001u, highs = (uint16_t)extremes[1] * 0x10001u;
    for (;;) {
        widen_pair(load_word(&values[0]), &lows, &highs);
        widen_pair(load_word(&values[2]), &lows, &highs);
        widen_pair(load_word(&values[4]), &lows, &highs);
        widen_pair(load_word(&values[6]), &lows, &highs);
        if (values == last) {
            break;
        }
        values = last - values > 8 ? values + 8 : last;
    }
    extremes[0] = (int16_t)min32((int16_t)lows, (int16_t)(lows >> 16));
    extremes[1] = (int16_t)max32((int16_t)highs, (int16_t)(highs >> 16));
}
#endif
