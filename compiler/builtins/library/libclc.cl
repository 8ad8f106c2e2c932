// The maths functions that come from libclc. Its float functions flush subnormal numbers, so only
// its double ones are used.
#include "compiler/builtins/library/library.h"

// pack/libclc.c defines what is declared under such a label.
#define LIBCLC(mangled_name) __asm__("libclc." mangled_name)

#define UNARY(name, mangled_name)                                                                  \
    double libclc_##name(double value) LIBCLC(mangled_name);                                       \
    OUTLINED BUILTIN double name(double value)                                                     \
    {                                                                                              \
        return libclc_##name(value);                                                               \
    }

#define BINARY(name, second_type, mangled_name)                                                    \
    double libclc_##name(double first, second_type second) LIBCLC(mangled_name);                   \
    OUTLINED BUILTIN double name(double first, second_type second)                                 \
    {                                                                                              \
        return libclc_##name(first, second);                                                       \
    }

UNARY(erf, "_Z3erfd")
UNARY(erfc, "_Z4erfcd")
UNARY(lgamma, "_Z6lgammad")
BINARY(pow, double, "_Z3powdd")
BINARY(powr, double, "_Z4powrdd")
BINARY(pown, int, "_Z4powndi")
BINARY(rootn, int, "_Z5rootndi")

BUILTIN float lgamma(float value)
{
    return (float)lgamma((double)value);
}
