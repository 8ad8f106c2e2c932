// The maths functions that come from libclc. Its float functions flush subnormal numbers, so only
// its double ones are used.
#include "compiler/builtins/library/library.h"

// pack/libclc.c defines what is declared under such a label.
#define LIBCLC(mangled_name) __asm__("libclc." mangled_name)

double libclc_erf(double value) LIBCLC("_Z3erfd");
double libclc_erfc(double value) LIBCLC("_Z4erfcd");
double libclc_lgamma(double value) LIBCLC("_Z6lgammad");
double libclc_pow(double base, double power) LIBCLC("_Z3powdd");
double libclc_powr(double base, double power) LIBCLC("_Z4powrdd");
double libclc_pown(double base, int count) LIBCLC("_Z4powndi");
double libclc_rootn(double base, int degree) LIBCLC("_Z5rootndi");

// libclc's loses the sign of a zero.
OUTLINED BUILTIN double erf(double value)
{
    return copysign(libclc_erf(value), value);
}

OUTLINED BUILTIN double erfc(double value)
{
    return libclc_erfc(value);
}

OUTLINED BUILTIN double lgamma(double value)
{
    return libclc_lgamma(value);
}

BUILTIN float lgamma(float value)
{
    return (float)lgamma((double)value);
}

// libclc's products overflow on the greatest powers, and all of those give what this one does.
HELPER double tamed(double power)
{
    return (isfinite(power) & (fabs(power) > 0x1p70)) ? copysign(0x1p70, power) : power;
}

OUTLINED BUILTIN double pow(double base, double power)
{
    return libclc_pow(base, tamed(power));
}

OUTLINED BUILTIN double powr(double base, double power)
{
    return libclc_powr(base, tamed(power));
}

OUTLINED BUILTIN double pown(double base, int count)
{
    return libclc_pown(base, count);
}

OUTLINED BUILTIN double rootn(double base, int degree)
{
    return libclc_rootn(base, degree);
}
