// The reciprocal square root of a positive normal number.
#pragma once

#include "compiler/builtins/library/polynomials.h"

// Halving the bits gives a guess whose square times the value is in [3/4, 27/32]. A polynomial and
// one Newton step finish it, in less time than a vector square root and a division take.
HELPER float normal_rsqrt(float value)
{
    float guess = as_float(0x5f200000 - (as_uint(value) >> 1));
    guess *= rsqrt_polynomial(value * guess * guess);
    return mad(0.5f * guess, mad(-value * guess, guess, 1.0f), guess);
}

HELPER double normal_rsqrt(double value)
{
    return 1 / sqrt(value);
}
