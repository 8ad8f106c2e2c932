// The native_ and half_ functions, and the relaxed_ ones that fast-math options choose.
#include "compiler/builtins/library/logarithm.h"
#include "compiler/builtins/library/root.h"

#define REAL_BITS 32
#include "compiler/builtins/library/real.h"

// Gives 0 below 2^-126.5, and infinity above 2^127.5.
BUILTIN float native_exp2(float value)
{
    value = bounded(value, -127.0f, 128.0f);
    float count = value + (ROUNDER + EXPONENT_BIAS);
    float rest = value - (count - (ROUNDER + EXPONENT_BIAS));
    return mad(rest, native_exp2_polynomial(rest), 1.0f) *
           as_float(as_uint(count) << FRACTION_BITS);
}

BUILTIN float native_log2(float value)
{
    float exponent;
    float rest = split_logarithm(value, &exponent) - 1;
    return mad(rest, native_log2_polynomial(rest), exponent);
}

// Takes off the nearest whole number of half turns, and gives its parity as a sign bit.
HELPER float reduce(float angle, private uint *sign)
{
    float half_turns = angle * M_1_PI_F;
    *sign = as_uint(half_turns + ROUNDER) << 31;
    return half_turns - rint(half_turns);
}

BUILTIN float native_sin(float angle)
{
    uint sign;
    float rest = reduce(angle, &sign);
    return as_float(as_uint(rest * native_sin_polynomial(rest * rest)) ^ sign);
}

BUILTIN float native_cos(float angle)
{
    uint sign;
    float rest = reduce(angle, &sign);
    return as_float(as_uint(mad(rest * rest, native_cos_polynomial(rest * rest), 1.0f)) ^ sign);
}

#define UNARY(name, expression)                                                                    \
    BUILTIN float name(float value)                                                                \
    {                                                                                              \
        return expression;                                                                         \
    }
#define BINARY(name, expression)                                                                   \
    BUILTIN float name(float first, float second)                                                  \
    {                                                                                              \
        return expression;                                                                         \
    }

UNARY(native_exp, native_exp2(value *M_LOG2E_F))
UNARY(native_exp10, native_exp2(value *(float)(M_LN10 / M_LN2)))
UNARY(native_log, native_log2(value) * M_LN2_F)
UNARY(native_log10, native_log2(value) * (float)(M_LN2 / M_LN10))
UNARY(native_tan, native_sin(value) / native_cos(value))
UNARY(native_rsqrt, __weft_each_rsqrt(value))
UNARY(native_recip, 1 / value)
BINARY(native_divide, first / second)
BINARY(native_powr, native_exp2(second *native_log2(first)))

// These have bounds and edge cases to keep, which only the logarithms' native_ forms do.
UNARY(half_exp, exp(value))
UNARY(half_exp2, exp2(value))
UNARY(half_exp10, exp10(value))
UNARY(half_log, native_log(value))
UNARY(half_log2, native_log2(value))
UNARY(half_log10, native_log10(value))
UNARY(half_sin, sin(value))
UNARY(half_cos, cos(value))
UNARY(half_tan, tan(value))
UNARY(half_rsqrt, rsqrt(value))
UNARY(half_recip, 1 / value)
BINARY(half_divide, first / second)
BINARY(half_powr, powr(first, second))

UNARY(relaxed_rsqrt, native_rsqrt(value))
UNARY(relaxed_sin, native_sin(value))
UNARY(relaxed_cos, native_cos(value))
BINARY(relaxed_powr, exp2(second *log2(first)))

BUILTIN float relaxed_sincos(float angle, private float *cosine)
{
    *cosine = native_cos(angle);
    return native_sin(angle);
}

BUILTIN float relaxed_pow(float base, float power)
{
    float size = power == 0 ? 1 : relaxed_powr(fabs(base), power);
    return trunc(power / 2) != power / 2 ? copysign(size, base) : size;
}
