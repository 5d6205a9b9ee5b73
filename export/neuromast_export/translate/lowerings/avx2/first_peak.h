#if defined(__AVX2__)
    /* Sixteen lanes at a time: the largest value, then the least index that holds it. */
    if (count >= 16) {
        const __m256i lanes = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        __m256i top = _mm256_set1_epi16(-32768), first = _mm256_set1_epi16(-1);
        for (int32_t i = 0; i < count; i += 16) {
            top = _mm256_max_epi16(top, load16(&values[min32(i, count - 16)]));
        }
        top = _mm256_broadcastw_epi16(highest16(top));
        for (int32_t i = 0; i < count; i += 16) {
            int32_t at = min32(i, count - 16);
            __m256i lower = _mm256_cmpgt_epi16(top, load16(&values[at]));
            __m256i index = _mm256_add_epi16(lanes, _mm256_set1_epi16((int16_t)at));
            first = _mm256_min_epu16(first, _mm256_or_si256(index, lower));
        }
        return _mm_extract_epi16(least16(first), 0);
    }
#endif
