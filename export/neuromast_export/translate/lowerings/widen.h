#if defined(__AVX2__)
    /* Loads may overlap, as a value seen twice changes nothing, so no scalar tail is needed. */
    if (count >= 8) {
        __m128i head = _mm_loadu_si128((const __m128i *)values);
        __m128i tail = _mm_loadu_si128((const __m128i *)&values[count - 8]);
        __m256i lows = _mm256_set_m128i(head, tail), highs = lows;
        if (count > 16) {
            __m256i last = _mm256_loadu_si256((const __m256i *)&values[count - 16]);
            lows = _mm256_min_epi16(lows, last);
            highs = _mm256_max_epi16(highs, last);
            for (int32_t i = 0; i < count - 16; i += 16) {
                __m256i block = _mm256_loadu_si256((const __m256i *)&values[i]);
                lows = _mm256_min_epi16(lows, block);
                highs = _mm256_max_epi16(highs, block);
            }
        }
        /* The one horizontal minimum is unsigned: flipping bits makes it signed, or a maximum. */
        head = _mm_min_epi16(_mm256_castsi256_si128(lows), _mm256_extracti128_si256(lows, 1));
        tail = _mm_max_epi16(_mm256_castsi256_si128(highs), _mm256_extracti128_si256(highs, 1));
        head = _mm_minpos_epu16(_mm_xor_si128(head, _mm_set1_epi16(-32768)));
        tail = _mm_minpos_epu16(_mm_xor_si128(tail, _mm_set1_epi16(32767)));
        extremes[0] = (int16_t)min32(extremes[0], _mm_extract_epi16(head, 0) - 32768);
        extremes[1] = (int16_t)max32(extremes[1], 32767 - _mm_extract_epi16(tail, 0));
        return;
    }
#endif
