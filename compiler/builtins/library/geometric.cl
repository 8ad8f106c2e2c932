// The geometric functions.
#include "compiler/builtins/library/root.h"

#define EACH_WIDTH(define) define(2) define(3) define(4)

#define LENGTHS(width)                                                                             \
    BUILTIN REAL length(VECTOR(width) value)                                                       \
    {                                                                                              \
        REAL square = dot(value, value);                                                           \
        REAL scale = 1;                                                                            \
        if (RARELY(needs_scaling(square))) {                                                       \
            value *= POWER_OF_TWO(scaling_exponent(square));                                       \
            scale = POWER_OF_TWO(-scaling_exponent(square));                                       \
            square = dot(value, value);                                                            \
        }                                                                                          \
        return sqrt(square) * scale;                                                               \
    }                                                                                              \
    BUILTIN REAL distance(VECTOR(width) from, VECTOR(width) to)                                    \
    {                                                                                              \
        return length(from - to);                                                                  \
    }                                                                                              \
    BUILTIN VECTOR(width) normalize(VECTOR(width) value)                                           \
    {                                                                                              \
        REAL square = dot(value, value);                                                           \
        REAL last_scale = 1;                                                                       \
        if (RARELY(needs_scaling(square))) {                                                       \
            VECTOR(width) unit = isinf(value) ? (VECTOR(width))1 : (VECTOR(width))0;               \
            bool has_infinity = any(isinf(value));                                                 \
            value = has_infinity ? copysign(unit, value) : value;                                  \
            REAL scale = has_infinity ? 1 : POWER_OF_TWO(scaling_exponent(square));                \
            square = dot(value * scale, value * scale);                                            \
            square = square == 0 ? 1 : square;                                                     \
            /* Scaling down comes last, or small components would lose bits. */                    \
            value *= max(scale, (REAL)1);                                                          \
            last_scale = min(scale, (REAL)1);                                                      \
        }                                                                                          \
        return value * normal_rsqrt(square) * last_scale;                                          \
    }

#define HALF_LENGTHS(width)                                                                        \
    BUILTIN half length(half##width value)                                                         \
    {                                                                                              \
        return (half)length(convert_float##width(value));                                          \
    }                                                                                              \
    BUILTIN half distance(half##width from, half##width to)                                        \
    {                                                                                              \
        return (half)length(convert_float##width(from) - convert_float##width(to));                \
    }                                                                                              \
    BUILTIN half##width normalize(half##width value)                                               \
    {                                                                                              \
        return convert_half##width(normalize(convert_float##width(value)));                        \
    }

#define FAST_LENGTHS(width)                                                                        \
    BUILTIN float fast_length(float##width value)                                                  \
    {                                                                                              \
        return sqrt(dot(value, value));                                                            \
    }                                                                                              \
    BUILTIN float fast_distance(float##width from, float##width to)                                \
    {                                                                                              \
        return fast_length(from - to);                                                             \
    }                                                                                              \
    BUILTIN float##width fast_normalize(float##width value)                                        \
    {                                                                                              \
        float square = dot(value, value);                                                          \
        return value * (square < FLT_MIN ? 1 : normal_rsqrt(square));                              \
    }

#define WITH_HALF
#define TEMPLATE "compiler/builtins/library/geometric.inc"
#include "compiler/builtins/library/each_real.h"

FAST_LENGTHS()
EACH_WIDTH(FAST_LENGTHS)
