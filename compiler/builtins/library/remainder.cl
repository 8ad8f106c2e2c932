// fmod, remainder and remquo.
#include "compiler/builtins/library/library.h"

#define QUOTIENT_MASK 0x7f

// What is left of the dividend, exactly, while the quotient is a small enough integer.
#define DIVIDE_ONCE(type)                                                                          \
    HELPER type divide_once(type dividend, type divisor, private type *quotient)                   \
    {                                                                                              \
        type guess = trunc(dividend / divisor);                                                    \
        type rest = fma(-guess, divisor, dividend);                                                \
        *quotient = rest < 0 ? guess - 1 : guess;                                                  \
        return rest < 0 ? rest + divisor : rest;                                                   \
    }

DIVIDE_ONCE(float)
DIVIDE_ONCE(double)

// Long division of magnitudes, 48 bits at a time.
static OUTLINED double long_remainder(double dividend, double divisor)
{
    if (!isfinite(dividend) | !(divisor > 0))
        return NAN;
    if (dividend < divisor)
        return dividend;
    int dividend_exponent, divisor_exponent;
    double rest = frexp(dividend, &dividend_exponent);
    double fraction = frexp(divisor, &divisor_exponent);
    int bits_left = dividend_exponent - divisor_exponent;
    do {
        int bits = min(bits_left, 48);
        double quotient;
        rest = divide_once(rest * as_double((ulong)(bits + 1023) << 52), fraction, &quotient);
        bits_left -= bits;
    } while (bits_left > 0);
    return ldexp(rest, divisor_exponent);
}

#define REMAINDERS(type, exact_limit)                                                              \
    BUILTIN type fmod(type dividend, type divisor)                                                 \
    {                                                                                              \
        type quotient;                                                                             \
        type rest = divide_once(fabs(dividend), fabs(divisor), &quotient);                         \
        if (RARELY(!(quotient < exact_limit) | isnan(rest)))                                       \
            rest = (type)long_remainder(fabs(dividend), fabs(divisor));                            \
        return copysign(rest, dividend);                                                           \
    }                                                                                              \
    BUILTIN type remquo(type dividend, type divisor, private int *low_bits)                        \
    {                                                                                              \
        type size = fabs(divisor);                                                                 \
        type reduced = fmod(fabs(dividend), size * (QUOTIENT_MASK + 1));                           \
        type quotient;                                                                             \
        type rest = divide_once(reduced, size, &quotient);                                         \
        rest = reduced < size ? reduced : rest;                                                    \
        int count = isnan(rest) ? 0 : convert_int(quotient);                                       \
        bool rounds_up = (rest > size - rest) | ((rest == size - rest) & count);                   \
        count = (count + rounds_up) & QUOTIENT_MASK;                                               \
        *low_bits = signbit(dividend) != signbit(divisor) ? -count : count;                        \
        rest = rounds_up ? rest - size : rest;                                                     \
        return signbit(dividend) ? -rest : rest;                                                   \
    }                                                                                              \
    BUILTIN type remainder(type dividend, type divisor)                                            \
    {                                                                                              \
        int low_bits;                                                                              \
        return remquo(dividend, divisor, &low_bits);                                               \
    }

REMAINDERS(float, 0x1p22f)
REMAINDERS(double, 0x1p51)
