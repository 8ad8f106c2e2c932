// The native_ and half_ functions.
#include "compiler/builtins/library/library.h"

BUILTIN float native_cos(float value)
{
    return cos(value);
}
BUILTIN float native_exp(float value)
{
    return exp(value);
}
BUILTIN float native_exp2(float value)
{
    return exp2(value);
}
BUILTIN float native_exp10(float value)
{
    return exp10(value);
}
BUILTIN float native_log(float value)
{
    return log(value);
}
BUILTIN float native_log2(float value)
{
    return log2(value);
}
BUILTIN float native_log10(float value)
{
    return log10(value);
}
BUILTIN float native_rsqrt(float value)
{
    return rsqrt(value);
}
BUILTIN float native_sin(float value)
{
    return sin(value);
}
BUILTIN float native_tan(float value)
{
    return tan(value);
}
BUILTIN float native_recip(float value)
{
    return 1 / value;
}
BUILTIN float native_divide(float left, float right)
{
    return left / right;
}
BUILTIN float native_powr(float left, float right)
{
    return powr(left, right);
}
BUILTIN float half_cos(float value)
{
    return cos(value);
}
BUILTIN float half_exp(float value)
{
    return exp(value);
}
BUILTIN float half_exp2(float value)
{
    return exp2(value);
}
BUILTIN float half_exp10(float value)
{
    return exp10(value);
}
BUILTIN float half_log(float value)
{
    return log(value);
}
BUILTIN float half_log2(float value)
{
    return log2(value);
}
BUILTIN float half_log10(float value)
{
    return log10(value);
}
BUILTIN float half_rsqrt(float value)
{
    return rsqrt(value);
}
BUILTIN float half_sin(float value)
{
    return sin(value);
}
BUILTIN float half_tan(float value)
{
    return tan(value);
}
BUILTIN float half_recip(float value)
{
    return 1 / value;
}
BUILTIN float half_divide(float left, float right)
{
    return left / right;
}
BUILTIN float half_powr(float left, float right)
{
    return powr(left, right);
}
