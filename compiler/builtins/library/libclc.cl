// What comes from libclc. Its float functions flush subnormal numbers, so only double is used.
#include "compiler/builtins/library/library.h"

// pack/libclc.c defines what is declared under such a label.
double libclc_lgamma(double value) __asm__("libclc._Z6lgammad");

OUTLINED BUILTIN double lgamma(double value)
{
    return libclc_lgamma(value);
}

BUILTIN float lgamma(float value)
{
    return (float)lgamma((double)value);
}
