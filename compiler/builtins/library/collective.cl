// Work-group collectives. Values meet in local memory, where the first work-item combines them in
// order, so results do not depend on how the work-items run.
#include "compiler/builtins/library/library.h"

// WEFT_MAX_GROUP_SIZE of compiler/abi/launch.h, which OpenCL C cannot include.
#define MAX_GROUP_SIZE 4096

// Only written between a function's two barriers, when the last function's readers are done.
#define RESULT(type) (*(local type *)__weft_shared(sizeof(ulong)))

// Outside those barriers, a work-item touches only its own. Every type takes the same room, so
// that holds from one function to the next.
#define SLOT(type, index) (*(local type *)(__weft_shared(MAX_GROUP_SIZE * sizeof(ulong)) + (index)))

// `visit` sees each slot after it has joined `total`. `before` is the total until then.
#define COLLECTIVE(name, type, combine, identity, visit, result)                                   \
    BUILTIN type work_group_##name(type value)                                                     \
    {                                                                                              \
        SLOT(type, get_local_linear_id()) = value;                                                 \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (get_local_linear_id() == 0) {                                                          \
            type total = identity;                                                                 \
            for (uint i = 0; i < group_size(); i++) {                                              \
                type before = total;                                                               \
                total = combine(before, SLOT(type, i));                                            \
                visit;                                                                             \
            }                                                                                      \
            RESULT(type) = total;                                                                  \
        }                                                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return result;                                                                             \
    }

#define OPERATION(name, type, combine, identity)                                                   \
    COLLECTIVE(reduce_##name, type, combine, identity, , RESULT(type))                             \
    COLLECTIVE(scan_inclusive_##name, type, combine, identity, SLOT(type, i) = total,              \
               SLOT(type, get_local_linear_id()))                                                  \
    COLLECTIVE(scan_exclusive_##name, type, combine, identity, SLOT(type, i) = before,             \
               SLOT(type, get_local_linear_id()))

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

#define SUM(left, right) ((left) + (right))
#define WRAPPING_SUM(left, right) ((ulong)(left) + (ulong)(right))

#define COLLECTIVES(type, sum, lesser, greater, least, greatest)                                   \
    OPERATION(add, type, sum, 0)                                                                   \
    OPERATION(min, type, lesser, greatest)                                                         \
    OPERATION(max, type, greater, least)                                                           \
    BROADCASTS(type)

COLLECTIVES(int, WRAPPING_SUM, min, max, INT_MIN, INT_MAX)
COLLECTIVES(uint, SUM, min, max, 0, UINT_MAX)
COLLECTIVES(long, WRAPPING_SUM, min, max, LONG_MIN, LONG_MAX)
COLLECTIVES(ulong, SUM, min, max, 0, ULONG_MAX)
COLLECTIVES(half, SUM, fmin, fmax, -INFINITY, INFINITY)
COLLECTIVES(float, SUM, fmin, fmax, -INFINITY, INFINITY)
COLLECTIVES(double, SUM, fmin, fmax, -INFINITY, INFINITY)

BUILTIN int work_group_any(int predicate)
{
    return work_group_reduce_max(predicate != 0);
}

BUILTIN int work_group_all(int predicate)
{
    return work_group_reduce_min(predicate != 0);
}
