#if defined(__AVX2__)
#include <immintrin.h>

KERNEL __m256i load16(const int16_t *values) { return _mm256_loadu_si256((const __m256i *)values); }

/* Lane 0 gets the least of 16 unsigned lanes. This is the only horizontal minimum there is. */
KERNEL __m128i least16(__m256i lanes)
{
    __m128i upper = _mm256_extracti128_si256(lanes, 1);
    return _mm_minpos_epu16(_mm_min_epu16(_mm256_castsi256_si128(lanes), upper));
}

/* Lane 0 gets the largest of 16 signed lanes: flipping all but the sign bit reverses their order. */
KERNEL __m128i highest16(__m256i lanes)
{
    __m128i least = least16(_mm256_xor_si256(lanes, _mm256_set1_epi16(32767)));
    return _mm_xor_si128(least, _mm_set1_epi16(32767));
}
#endif
