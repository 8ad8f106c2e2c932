// Enough of OpenCL C to compile a kernel test as C, with clang's vector extension.
// In a test, `__local` declares a variable and `local` qualifies a pointer.
#pragma once

#include "plain_strays.h"
#include "work_item.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define kernel
#define global
#define local
#define private
#define constant const
#define __local static

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef _Float16 half;
typedef uint atomic_uint;

#define VECTOR(type, width)                                                                        \
    typedef type type##width __attribute__((ext_vector_type(width)));                              \
    __attribute__((overloadable)) static inline type##width vload##width(size_t index,             \
                                                                         const type *from)         \
    {                                                                                              \
        type##width value = 0;                                                                     \
        __builtin_memcpy(&value, from + index * width, sizeof(type) * width);                      \
        return value;                                                                              \
    }                                                                                              \
    __attribute__((overloadable)) static inline void vstore##width(type##width value,              \
                                                                   size_t index, type *to)         \
    {                                                                                              \
        __builtin_memcpy(to + index * width, &value, sizeof(type) * width);                        \
    }
#define VECTORS(type)                                                                              \
    VECTOR(type, 2) VECTOR(type, 3) VECTOR(type, 4) VECTOR(type, 8) VECTOR(type, 16)

// clang-format off
VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint)
VECTORS(long) VECTORS(ulong) VECTORS(float) VECTORS(double)
    // clang-format on

    const struct work_item *current_item;

#define get_work_dim() (current_item->dimensions)
#define get_global_id(axis) (current_item->global_id[axis])
#define get_local_id(axis) (current_item->local_id[axis])
#define get_group_id(axis) (current_item->group_id[axis])
#define get_global_size(axis) (current_item->global_size[axis])
#define get_local_size(axis) (current_item->local_size[axis])
#define get_enqueued_local_size(axis) (current_item->enqueued_local_size[axis])
#define get_num_groups(axis) (current_item->group_count[axis])
#define get_global_offset(axis) (current_item->offset[axis])
#define barrier(fences) current_item->barrier()
#define optional_barrier()
#define mem_fence(fences)
#define atomic_work_item_fence(fences, order, scope)

#define atomic_add(at, value) __atomic_fetch_add(at, value, __ATOMIC_RELAXED)
#define atomic_sub(at, value) __atomic_fetch_sub(at, value, __ATOMIC_RELAXED)
#define atomic_and(at, value) __atomic_fetch_and(at, value, __ATOMIC_RELAXED)
#define atomic_or(at, value) __atomic_fetch_or(at, value, __ATOMIC_RELAXED)
#define atomic_xor(at, value) __atomic_fetch_xor(at, value, __ATOMIC_RELAXED)
#define atomic_min(at, value) __atomic_fetch_min(at, value, __ATOMIC_RELAXED)
#define atomic_max(at, value) __atomic_fetch_max(at, value, __ATOMIC_RELAXED)
#define atomic_xchg(at, value) __atomic_exchange_n(at, value, __ATOMIC_RELAXED)
#define atomic_cmpxchg(at, old, value) __sync_val_compare_and_swap(at, old, value)
#define atomic_inc(at) atomic_add(at, 1)
#define atomic_dec(at) atomic_sub(at, 1)
#define atomic_load_explicit(at, order, scope) (*(at))
#define atomic_store_explicit(at, value, order, scope) (*(at) = (value))

#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define clamp(value, low, high) min(max(value, low), high)
#define fabs __builtin_elementwise_abs
#define floor __builtin_elementwise_floor
#define fma __builtin_elementwise_fma
#define popcount __builtin_elementwise_popcount
#define rotate(value, bits) __builtin_elementwise_fshl(value, value, bits)

#define as_int(value) __builtin_bit_cast(int, value)
#define as_uint(value) __builtin_bit_cast(uint, value)
#define as_ulong(value) __builtin_bit_cast(ulong, value)
#define as_float(value) __builtin_bit_cast(float, value)
#define as_uchar4(value) __builtin_bit_cast(uchar4, value)
#define as_uint2(value) __builtin_bit_cast(uint2, value)
#define as_uint4(value) __builtin_bit_cast(uint4, value)

#define vload_half(index, from) ((float)(from)[index])
#define vstore_half(value, index, to) ((to)[index] = (half)(value))

// A cast from a float saturates, given the oracle's options, but __builtin_convertvector does not.
#define CONVERT4(type, value)                                                                      \
    ({                                                                                             \
        __auto_type from_ = (value);                                                               \
        (type##4){(type)from_.x, (type)from_.y, (type)from_.z, (type)from_.w};                     \
    })
#define convert_uchar4(value) CONVERT4(uchar, value)
#define convert_short4(value) CONVERT4(short, value)
#define convert_int4(value) CONVERT4(int, value)
#define convert_uint4(value) CONVERT4(uint, value)
#define convert_float4(value) CONVERT4(float, value)
#define convert_char(value) ((char)(value))
#define convert_uchar(value) ((uchar)(value))
#define convert_short(value) ((short)(value))
#define convert_ushort(value) ((ushort)(value))
#define convert_int(value) ((int)(value))
#define convert_uint(value) ((uint)(value))
#define convert_long(value) ((long)(value))
#define convert_ulong(value) ((ulong)(value))
#define convert_int_rte(value) ((int)__builtin_rint(value))
#define convert_uint_rtp(value) ((uint)__builtin_ceil(value))
#define convert_short_rtn(value) ((short)__builtin_floor(value))
