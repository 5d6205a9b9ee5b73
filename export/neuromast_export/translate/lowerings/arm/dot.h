#ifdef HAS_PAIRS
    total = dot_fours(weights, x, count >> 2, total);
    weights += count & ~3;
    x += count & ~3;
    count &= 3;
#endif
