#ifdef HAS_PAIRS
    if (count >= 8) {
        widen_pairs(values, count, extremes);
        return;
    }
#endif
