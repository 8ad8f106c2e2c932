// The error functions and the gamma functions.
#include "compiler/builtins/library/exponential.h"

#define ERFC(type, last)                                                                           \
    BUILTIN type erfc(type value)                                                                  \
    {                                                                                              \
        type size = bounded(fabs(value), (type) - INFINITY, last);                                 \
        type shrunk = 2 / (2 + size);                                                              \
        type factor = shrunk * erfc_polynomial(shrunk - (type)0.5);                                \
        /* exp() would magnify the rounding of the square. */                                      \
        type square = size * size;                                                                 \
        type tail = exp(-square) * mad(factor, fma(-size, size, square), factor);                  \
        return value < 0 ? 2 - tail : tail;                                                        \
    }

ERFC(float, 10.5f)
ERFC(double, 27.5)

BUILTIN float erf(float value)
{
    float size = bounded(fabs(value), -INFINITY, 4.0f);
    return copysign(expm1(-size * erf_polynomial(size)), value);
}

BUILTIN double erf(double value)
{
    if (fabs(value) < 1)
        return value * erf_polynomial(value * value);
    return copysign(1 - erfc(fabs(value)), value);
}

// gamma(1 + size) times `scale`, by the recurrence, with the product carried in two doubles.
HELPER double factorial(double size, double scale)
{
    double high = scale;
    double low = 0;
    for (; size >= 1; size -= 1) {
        double product = high * size;
        low = mad(low, size, fma(high, size, -product));
        high = product;
    }
    return (high + low) / mad(size, gamma_polynomial(size), 1.0);
}

OUTLINED BUILTIN double tgamma(double value)
{
    // Every result past 200 is out of range. The scale keeps the product in range until then.
    double size = bounded(fabs(value), -(double)INFINITY, 200.0);
    double scale = size > 100 ? 0x1p-400 : 1;
    double product = factorial(size, scale);
    if (value >= 0)
        return product / copysign(size, value) / scale;
    double sine = sinpi(value);
    return sine == 0 ? NAN : M_PI / (sine * product) * scale;
}

BUILTIN float tgamma(float value)
{
    return (float)tgamma((double)value);
}

#define LGAMMA_R(type)                                                                             \
    BUILTIN type lgamma_r(type value, private int *sign)                                           \
    {                                                                                              \
        type whole = floor(value);                                                                 \
        bool is_odd = floor(whole / 2) != whole / 2;                                               \
        *sign = value > 0 ? 1 : value == whole ? 0 : is_odd ? -1 : 1;                              \
        return lgamma(value);                                                                      \
    }

LGAMMA_R(float)
LGAMMA_R(double)
