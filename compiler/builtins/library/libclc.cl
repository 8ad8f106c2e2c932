// The maths functions that come from libclc, in double precision. Its float functions flush
// subnormal numbers, so a float is worked out as a double too.
#include "compiler/builtins/library/library.h"

#define UNARY(length, name)                                                                        \
    LIBCLC(length, name, d, double);                                                               \
    OUTLINED BUILTIN double name(double value)                                                     \
    {                                                                                              \
        return libclc_##name(value);                                                               \
    }

#define BINARY(length, name, codes, second_type)                                                   \
    LIBCLC(length, name, codes, double, second_type);                                              \
    OUTLINED BUILTIN double name(double first, second_type second)                                 \
    {                                                                                              \
        return libclc_##name(first, second);                                                       \
    }

#define UNARY_FLOAT(name)                                                                          \
    BUILTIN float name(float value)                                                                \
    {                                                                                              \
        return (float)name((double)value);                                                         \
    }

#define BINARY_FLOAT(name, second_type, wide_type)                                                 \
    BUILTIN float name(float first, second_type second)                                            \
    {                                                                                              \
        return (float)name((double)first, (wide_type)second);                                      \
    }

UNARY(4, acos)
UNARY_FLOAT(acos)
UNARY(5, acosh)
UNARY_FLOAT(acosh)
UNARY(6, acospi)
UNARY_FLOAT(acospi)
UNARY(4, asin)
UNARY_FLOAT(asin)
UNARY(5, asinh)
UNARY_FLOAT(asinh)
UNARY(6, asinpi)
UNARY_FLOAT(asinpi)
UNARY(4, atan)
UNARY_FLOAT(atan)
UNARY(5, atanh)
UNARY_FLOAT(atanh)
UNARY(6, atanpi)
UNARY_FLOAT(atanpi)
UNARY(4, cbrt)
UNARY_FLOAT(cbrt)
UNARY(3, cos)
UNARY_FLOAT(cos)
UNARY(4, cosh)
UNARY_FLOAT(cosh)
UNARY(5, cospi)
UNARY_FLOAT(cospi)
UNARY(3, erf)
UNARY_FLOAT(erf)
UNARY(4, erfc)
UNARY_FLOAT(erfc)
UNARY(3, exp)
UNARY_FLOAT(exp)
UNARY(4, exp2)
UNARY_FLOAT(exp2)
UNARY(5, exp10)
UNARY_FLOAT(exp10)
UNARY(5, expm1)
UNARY_FLOAT(expm1)
UNARY(6, lgamma)
UNARY_FLOAT(lgamma)
UNARY(3, log)
UNARY_FLOAT(log)
UNARY(4, log2)
UNARY_FLOAT(log2)
UNARY(5, log10)
UNARY_FLOAT(log10)
UNARY(5, log1p)
UNARY_FLOAT(log1p)
UNARY(3, sin)
UNARY_FLOAT(sin)
UNARY(4, sinh)
UNARY_FLOAT(sinh)
UNARY(5, sinpi)
UNARY_FLOAT(sinpi)
UNARY(3, tan)
UNARY_FLOAT(tan)
UNARY(4, tanh)
UNARY_FLOAT(tanh)
UNARY(5, tanpi)
UNARY_FLOAT(tanpi)
UNARY(6, tgamma)
UNARY_FLOAT(tgamma)
UNARY(5, rsqrt)
UNARY_FLOAT(rsqrt)
BINARY(5, atan2, dd, double)
BINARY_FLOAT(atan2, float, double)
BINARY(7, atan2pi, dd, double)
BINARY_FLOAT(atan2pi, float, double)
BINARY(5, hypot, dd, double)
BINARY_FLOAT(hypot, float, double)
BINARY(3, pow, dd, double)
BINARY_FLOAT(pow, float, double)
BINARY(4, powr, dd, double)
BINARY_FLOAT(powr, float, double)
BINARY(4, pown, di, int)
BINARY_FLOAT(pown, int, int)
BINARY(5, rootn, di, int)
BINARY_FLOAT(rootn, int, int)

BUILTIN float sincos(float angle, private float *cosine)
{
    *cosine = cos(angle);
    return sin(angle);
}
BUILTIN double sincos(double angle, private double *cosine)
{
    *cosine = cos(angle);
    return sin(angle);
}
