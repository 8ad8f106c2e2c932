// Work-group collectives. Values meet in local memory, where the first work-item combines them in
// a fixed order, so results do not depend on how the work-items run.
#include "compiler/builtins/library/library.h"

// WEFT_MAX_GROUP_SIZE of compiler/abi/launch.h, which OpenCL C cannot include.
#define MAX_GROUP_SIZE 4096

// Only written between a function's two barriers, when the last function's readers are done.
#define RESULT(type) (*(local type *)__weft_shared(sizeof(ulong)))

// Outside those barriers, a work-item touches only its own. Each size of type has its own slots.
#define SLOTS(type) ((local type *)__weft_shared(MAX_GROUP_SIZE * sizeof(type)))

#define SUM(left, right) ((left) + (right))

// Eight running totals hide the latency of each other's additions.
#define REDUCE(name, type, combine, identity)                                                      \
    BUILTIN type work_group_reduce_##name(type value)                                              \
    {                                                                                              \
        SLOTS(type)[get_local_linear_id()] = value;                                                \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (get_local_linear_id() == 0) {                                                          \
            type##8 eighths = (type)(identity);                                                    \
            for (uint i = 0; i < group_size() / 8; i++)                                            \
                eighths = combine(eighths, vload8(i, SLOTS(type)));                                \
            type##4 quarters = combine(eighths.lo, eighths.hi);                                    \
            type##2 halves = combine(quarters.lo, quarters.hi);                                    \
            type total = combine(halves.x, halves.y);                                              \
            for (uint i = group_size() / 8 * 8; i < group_size(); i++)                             \
                total = combine(total, SLOTS(type)[i]);                                            \
            RESULT(type) = total;                                                                  \
        }                                                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return RESULT(type);                                                                       \
    }

// `kept` is the total `before` or `after` the work-item's own value.
#define SCAN(name, type, combine, identity, kept)                                                  \
    BUILTIN type work_group_scan_##name(type value)                                                \
    {                                                                                              \
        SLOTS(type)[get_local_linear_id()] = value;                                                \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (get_local_linear_id() == 0) {                                                          \
            type before = identity;                                                                \
            for (uint i = 0; i < group_size(); i++) {                                              \
                type after = combine(before, SLOTS(type)[i]);                                      \
                SLOTS(type)[i] = kept;                                                             \
                before = after;                                                                    \
            }                                                                                      \
        }                                                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return SLOTS(type)[get_local_linear_id()];                                                 \
    }

#define OPERATION(name, type, combine, identity)                                                   \
    REDUCE(name, type, combine, identity)                                                          \
    SCAN(inclusive_##name, type, combine, identity, after)                                         \
    SCAN(exclusive_##name, type, combine, identity, before)

#define BROADCASTS(type)                                                                           \
    BUILTIN type work_group_broadcast(type value, size_t column, size_t row, size_t layer)         \
    {                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if ((get_local_id(0) == column) & (get_local_id(1) == row) & (get_local_id(2) == layer))   \
            RESULT(type) = value;                                                                  \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return RESULT(type);                                                                       \
    }                                                                                              \
    BUILTIN type work_group_broadcast(type value, size_t column, size_t row)                       \
    {                                                                                              \
        return work_group_broadcast(value, column, row, 0);                                        \
    }                                                                                              \
    BUILTIN type work_group_broadcast(type value, size_t column)                                   \
    {                                                                                              \
        return work_group_broadcast(value, column, 0, 0);                                          \
    }

#define COLLECTIVES(type, lesser, greater, least, greatest)                                        \
    OPERATION(min, type, lesser, greatest)                                                         \
    OPERATION(max, type, greater, least)                                                           \
    BROADCASTS(type)

COLLECTIVES(int, min, max, INT_MIN, INT_MAX)
COLLECTIVES(uint, min, max, 0, UINT_MAX)
COLLECTIVES(long, min, max, LONG_MIN, LONG_MAX)
COLLECTIVES(ulong, min, max, 0, ULONG_MAX)
COLLECTIVES(half, fmin, fmax, -INFINITY, INFINITY)
COLLECTIVES(float, fmin, fmax, -INFINITY, INFINITY)
COLLECTIVES(double, fmin, fmax, -INFINITY, INFINITY)

OPERATION(add, uint, SUM, 0)
OPERATION(add, ulong, SUM, 0)
OPERATION(add, half, SUM, 0)
OPERATION(add, float, SUM, 0)
OPERATION(add, double, SUM, 0)

#define PRODUCT(left, right) ((left) * (right))
OPERATION(mul, uint, PRODUCT, 1)
OPERATION(mul, ulong, PRODUCT, 1)
OPERATION(mul, half, PRODUCT, 1)
OPERATION(mul, float, PRODUCT, 1)
OPERATION(mul, double, PRODUCT, 1)

#define AND(left, right) ((left) & (right))
#define OR(left, right) ((left) | (right))
#define XOR(left, right) ((left) ^ (right))
OPERATION(and, uint, AND, UINT_MAX)
OPERATION(and, ulong, AND, ULONG_MAX)
OPERATION(or, uint, OR, 0)
OPERATION(or, ulong, OR, 0)
OPERATION(xor, uint, XOR, 0)
OPERATION(xor, ulong, XOR, 0)

// As unsigned numbers, so that a result may wrap.
#define SIGNED(name)                                                                               \
    BUILTIN int name(int value)                                                                    \
    {                                                                                              \
        return name((uint)value);                                                                  \
    }                                                                                              \
    BUILTIN long name(long value)                                                                  \
    {                                                                                              \
        return name((ulong)value);                                                                 \
    }

#define BITS(form, name)                                                                           \
    SIGNED(form##name)                                                                             \
    BUILTIN int form##logical_##name(int predicate)                                                \
    {                                                                                              \
        return form##name((uint)(predicate != 0)) & 1;                                             \
    }

#define DERIVED(form)                                                                              \
    SIGNED(form##add)                                                                              \
    SIGNED(form##mul)                                                                              \
    BITS(form, and)                                                                                \
    BITS(form, or)                                                                                 \
    BITS(form, xor)

DERIVED(work_group_reduce_)
DERIVED(work_group_scan_inclusive_)
DERIVED(work_group_scan_exclusive_)

BUILTIN int work_group_any(int predicate)
{
    return work_group_reduce_max(predicate != 0);
}

BUILTIN int work_group_all(int predicate)
{
    return work_group_reduce_min(predicate != 0);
}
