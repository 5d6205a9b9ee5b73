#if defined(__AVX2__)
    /* Loads may overlap, as a value seen twice changes nothing, so no scalar tail is needed. */
    if (count >= 8) {
        __m256i lows = _mm256_loadu2_m128i((const __m128i *)values, (const __m128i *)&values[count - 8]);
        __m256i highs = lows;
        if (count > 16) {
            for (int32_t i = 0; i < count - 16; i += 16) {
                lows = _mm256_min_epi16(lows, load16(&values[i]));
                highs = _mm256_max_epi16(highs, load16(&values[i]));
            }
            lows = _mm256_min_epi16(lows, load16(&values[count - 16]));
            highs = _mm256_max_epi16(highs, load16(&values[count - 16]));
        }
        __m128i low = least16(_mm256_xor_si256(lows, _mm256_set1_epi16(-32768)));
        extremes[0] = (int16_t)min32(extremes[0], _mm_extract_epi16(low, 0) - 32768);
        extremes[1] = (int16_t)max32(extremes[1], (int16_t)_mm_extract_epi16(highest16(highs), 0));
        return;
    }
#endif
