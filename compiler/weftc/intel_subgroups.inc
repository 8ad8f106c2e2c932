// The functions of cl_intel_subgroups and its forms for other types, which clang's table lacks.
#pragma clang system_header

#define __WEFT_BUILTIN __attribute__((__overloadable__, __convergent__))

#define __WEFT_SHUFFLES(type)                                                                      \
    __WEFT_BUILTIN type intel_sub_group_shuffle(type, uint);                                       \
    __WEFT_BUILTIN type intel_sub_group_shuffle_xor(type, uint);                                   \
    __WEFT_BUILTIN type intel_sub_group_shuffle_up(type, type, uint);                              \
    __WEFT_BUILTIN type intel_sub_group_shuffle_down(type, type, uint);
#define __WEFT_EACH_WIDTH(declare, type)                                                           \
    declare(type) declare(type##2) declare(type##3) declare(type##4) declare(type##8)              \
        declare(type##16)

#define __WEFT_SCANS(name, type)                                                                   \
    __WEFT_BUILTIN type intel_sub_group_reduce_##name(type);                                       \
    __WEFT_BUILTIN type intel_sub_group_scan_inclusive_##name(type);                               \
    __WEFT_BUILTIN type intel_sub_group_scan_exclusive_##name(type);

#define __WEFT_BROADCAST(type) __WEFT_BUILTIN type intel_sub_group_broadcast(type, uint);
#define __WEFT_NARROW(type)                                                                        \
    __WEFT_EACH_WIDTH(__WEFT_SHUFFLES, type)                                                       \
    __WEFT_EACH_WIDTH(__WEFT_BROADCAST, type)                                                      \
    __WEFT_SCANS(add, type)                                                                        \
    __WEFT_SCANS(min, type)                                                                        \
    __WEFT_SCANS(max, type)

#if __OPENCL_C_VERSION__ >= 200
#define __WEFT_READ_WRITE_BLOCKS(name, all)                                                        \
    __WEFT_BUILTIN all intel_sub_group_block_read##name(__read_write image2d_t, int2);             \
    __WEFT_BUILTIN void intel_sub_group_block_write##name(__read_write image2d_t, int2, all);
#else
#define __WEFT_READ_WRITE_BLOCKS(name, all)
#endif

#define __WEFT_BLOCK(name, type, all)                                                              \
    __WEFT_BUILTIN all intel_sub_group_block_read##name(const __global type *);                    \
    __WEFT_BUILTIN all intel_sub_group_block_read##name(__read_only image2d_t, int2);              \
    __WEFT_BUILTIN void intel_sub_group_block_write##name(__global type *, all);                   \
    __WEFT_BUILTIN void intel_sub_group_block_write##name(__write_only image2d_t, int2, all);      \
    __WEFT_READ_WRITE_BLOCKS(name, all)
#define __WEFT_BLOCKS(name, type)                                                                  \
    __WEFT_BLOCK(name, type, type)                                                                 \
    __WEFT_BLOCK(name##2, type, type##2)                                                           \
    __WEFT_BLOCK(name##4, type, type##4)                                                           \
    __WEFT_BLOCK(name##8, type, type##8)

// clang-format off
__WEFT_EACH_WIDTH(__WEFT_SHUFFLES, float) __WEFT_EACH_WIDTH(__WEFT_SHUFFLES, int)
__WEFT_EACH_WIDTH(__WEFT_SHUFFLES, uint) __WEFT_EACH_WIDTH(__WEFT_SHUFFLES, long)
__WEFT_EACH_WIDTH(__WEFT_SHUFFLES, ulong) __WEFT_SHUFFLES(half) __WEFT_SHUFFLES(double)
__WEFT_NARROW(char) __WEFT_NARROW(uchar) __WEFT_NARROW(short) __WEFT_NARROW(ushort)
__WEFT_BLOCKS(, uint) __WEFT_BLOCKS(_ui, uint) __WEFT_BLOCKS(_ul, ulong)
__WEFT_BLOCKS(_uc, uchar) __WEFT_BLOCK(_uc16, uchar, uchar16)
__WEFT_BLOCKS(_us, ushort) __WEFT_BLOCK(_us16, ushort, ushort16)
