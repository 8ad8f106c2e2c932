HELPER REAL improve_rsqrt(REAL guess, REAL value)
{
    return mad((REAL)0.5 * guess, mad(-value * guess, guess, (REAL)1), guess);
}

// Halving the bits gives a guess whose square times the value is in [3/4, 27/32]. A polynomial and
// Newton's method finish it, in less time than a vector square root and a division take.
HELPER REAL normal_rsqrt(REAL value)
{
    REAL guess = AS_REAL(BY_TYPE(0x5f200000, 0x5fe4000000000000) - (AS_BITS(value) >> 1));
    guess = improve_rsqrt(guess * rsqrt_polynomial(value * guess * guess), value);
    return BY_TYPE(guess, improve_rsqrt(guess, value));
}
