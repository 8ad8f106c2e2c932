// What expand/memory.c and expand/atomic.c call for the work that needs a loop or a branch.
#include "compiler/builtins/library/library.h"

// Each work-item copies its share of `count` vectors of `width` elements. The stride is in global
// memory.
#define GLOBAL_INDEX(index) (stride == 1 ? index : index / width * stride * width + index % width)

#define COPIES(type, size)                                                                         \
    void copy_to_local_##size(local type *to, const global type *from, size_t count, size_t width, \
                              size_t stride)                                                       \
    {                                                                                              \
        for (size_t i = get_local_linear_id(); i < count * width; i += group_size())               \
            to[i] = from[GLOBAL_INDEX(i)];                                                         \
    }                                                                                              \
    void copy_to_global_##size(global type *to, const local type *from, size_t count,              \
                               size_t width, size_t stride)                                        \
    {                                                                                              \
        for (size_t i = get_local_linear_id(); i < count * width; i += group_size())               \
            to[GLOBAL_INDEX(i)] = from[i];                                                         \
    }

COPIES(uchar, 1)
COPIES(ushort, 2)
COPIES(uint, 4)
COPIES(ulong, 8)

#define STORE_UNLESS(type, size)                                                                   \
    void store_unless_##size(bool condition, type *address, type value)                            \
    {                                                                                              \
        if (!condition)                                                                            \
            *address = value;                                                                      \
    }

STORE_UNLESS(ushort, 2)
STORE_UNLESS(uint, 4)
STORE_UNLESS(ulong, 8)
