// rsqrt, cbrt and hypot.
#include "compiler/builtins/library/root.h"

#define TEMPLATE "compiler/builtins/library/root.inc"
#include "compiler/builtins/library/each_real.h"

BUILTIN float rsqrt(float value)
{
    if (RARELY(as_uint(value) - as_uint(FLT_MIN) > as_uint(FLT_MAX) - as_uint(FLT_MIN)))
        return 1 / sqrt(value);
    return normal_rsqrt(value);
}

BUILTIN double rsqrt(double value)
{
    return normal_rsqrt(value);
}
