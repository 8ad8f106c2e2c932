// Maths functions that take numbers apart or put them together, and so have exact results.
#include "compiler/builtins/library/library.h"

#define WITH_HALF
#define TEMPLATE "compiler/builtins/library/exact.inc"
#include "compiler/builtins/library/each_real.h"

HELPER double power_of_two(int exponent)
{
    return as_double((ulong)(exponent + 1023) << 52);
}

BUILTIN float ldexp(float value, int exponent)
{
    return (float)(value * power_of_two(clamp(exponent, -300, 300)));
}

// A step down stops 53 bits short of the subnormal numbers, so that only the last product rounds.
HELPER int exponent_step(int exponent)
{
    return exponent > 1023 ? 1023 : exponent < -1022 ? -1022 + 53 : 0;
}

BUILTIN double ldexp(double value, int exponent)
{
    int first = exponent_step(exponent);
    int second = exponent_step(exponent - first);
    int last = clamp(exponent - first - second, -1022, 1023);
    return value * power_of_two(first) * power_of_two(second) * power_of_two(last);
}
