// The powers, as 2^(y log2 x) with the logarithm carried in two numbers.
#include "compiler/builtins/library/logarithm.h"

// These add the logarithm's terms in ratio^3 and beyond.
HELPER float2 add_odd_powers(float2 sum, float ratio)
{
    float square = ratio * ratio;
    return (float2)(sum.x, mad(square * ratio, log2_ratio_polynomial(square), sum.y));
}

// A double's exponent is great enough to show the rounding of the first of them.
HELPER double2 add_odd_powers(double2 sum, double ratio)
{
    const double2 third = (double2)(0x1.ec709dc3a03fdp-1, 0x1.d27f05548af0cp-55); // of 2 / log(2)
    double square = ratio * ratio;
    double cube = square * ratio;
    double cube_error = mad(fma(ratio, ratio, -square), ratio, fma(square, ratio, -cube));
    double high = mad(cube, third.x, sum.x);
    double low = mad(cube_error, third.x, sum.y + fma(cube, third.x, sum.x - high));
    return (double2)(high, mad(cube, mad(square, log2_ratio_polynomial(square), third.y), low));
}

#define TEMPLATE "compiler/builtins/library/power.inc"
#include "compiler/builtins/library/each_real.h"
