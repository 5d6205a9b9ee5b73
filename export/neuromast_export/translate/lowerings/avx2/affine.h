#if defined(__AVX2__) && defined(__clang__)
    /* Eight rows by two inputs a multiply. Unrolled, the tables fold into constants laid out so. */
    const int32_t size = layer->inputs * layer->outputs;
    if (__builtin_constant_p(size) && layer->outputs >= 3 && size <= 4096) {
        const int32_t inputs = layer->inputs, outputs = layer->outputs;
        UNROLL
        for (int32_t row = 0; row < outputs; row += 8) {
            __v8si totals, shifts;
            UNROLL
            for (int32_t lane = 0; lane < 8; lane++) {
                int32_t down = min32(row + lane, outputs - 1);
                shifts[lane] = layer->shifts[down];
                totals[lane] = layer->biases[down] + (1 << (shifts[lane] - 1));
            }
            UNROLL
            for (int32_t i = 0; i < inputs; i += 2) {
                __v16hi pairs;
                int32_t two = 0;
                UNROLL
                for (int32_t lane = 0; lane < 16; lane++) {
                    int32_t down = min32(row + lane / 2, outputs - 1), along = i + lane % 2;
                    pairs[lane] = along < inputs ? layer->weights[down * inputs + along] : 0;
                }
                __builtin_memcpy(&two, &x[i], i + 1 < inputs ? 4 : 2);
                totals += (__v8si)_mm256_madd_epi16((__m256i)pairs, _mm256_set1_epi32(two));
            }
            __m256i wide = (__m256i)(totals >> shifts);
            __m128i upper = _mm256_extracti128_si256(wide, 1);
            __m128i narrow = _mm_packs_epi32(_mm256_castsi256_si128(wide), upper);
            __builtin_memcpy(&y[row], &narrow, 2 * (unsigned)min32(outputs - row, 8));
        }
        return;
    }
#endif
