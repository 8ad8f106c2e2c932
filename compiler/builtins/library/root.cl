// rsqrt, cbrt and hypot.
#include "compiler/builtins/library/root.h"

#define TEMPLATE "compiler/builtins/library/root.inc"
#include "compiler/builtins/library/each_real.h"

BUILTIN float rsqrt(float value)
{
    float result = normal_rsqrt(value);
    if (RARELY(as_uint(value) - as_uint(FLT_MIN) > as_uint(FLT_MAX) - as_uint(FLT_MIN)))
        result = 1 / sqrt(value);
    return result;
}

BUILTIN double rsqrt(double value)
{
    return normal_rsqrt(value);
}
