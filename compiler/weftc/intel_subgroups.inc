// The functions of cl_intel_subgroups, which clang's table of built-ins lacks.
#pragma clang system_header

#define __WEFT_BUILTIN __attribute__((__overloadable__, __convergent__))

#define __WEFT_SHUFFLES(type)                                                                      \
    __WEFT_BUILTIN type intel_sub_group_shuffle(type, uint);                                       \
    __WEFT_BUILTIN type intel_sub_group_shuffle_xor(type, uint);                                   \
    __WEFT_BUILTIN type intel_sub_group_shuffle_up(type, type, uint);                              \
    __WEFT_BUILTIN type intel_sub_group_shuffle_down(type, type, uint);
#define __WEFT_VECTOR_SHUFFLES(width)                                                              \
    __WEFT_SHUFFLES(float##width) __WEFT_SHUFFLES(int##width) __WEFT_SHUFFLES(uint##width)

#if __OPENCL_C_VERSION__ >= 200
#define __WEFT_READ_WRITE_BLOCKS(width)                                                            \
    __WEFT_BUILTIN uint##width intel_sub_group_block_read##width(__read_write image2d_t, int2);    \
    __WEFT_BUILTIN void intel_sub_group_block_write##width(__read_write image2d_t, int2,           \
                                                           uint##width);
#else
#define __WEFT_READ_WRITE_BLOCKS(width)
#endif

#define __WEFT_BLOCKS(width)                                                                       \
    __WEFT_BUILTIN uint##width intel_sub_group_block_read##width(const __global uint *);           \
    __WEFT_BUILTIN uint##width intel_sub_group_block_read##width(__read_only image2d_t, int2);     \
    __WEFT_BUILTIN void intel_sub_group_block_write##width(__global uint *, uint##width);          \
    __WEFT_BUILTIN void intel_sub_group_block_write##width(__write_only image2d_t, int2,           \
                                                           uint##width);                           \
    __WEFT_READ_WRITE_BLOCKS(width)

// clang-format off
__WEFT_VECTOR_SHUFFLES() __WEFT_VECTOR_SHUFFLES(2) __WEFT_VECTOR_SHUFFLES(3)
__WEFT_VECTOR_SHUFFLES(4) __WEFT_VECTOR_SHUFFLES(8) __WEFT_VECTOR_SHUFFLES(16)
__WEFT_SHUFFLES(long) __WEFT_SHUFFLES(ulong) __WEFT_SHUFFLES(half) __WEFT_SHUFFLES(double)
__WEFT_BLOCKS() __WEFT_BLOCKS(2) __WEFT_BLOCKS(4) __WEFT_BLOCKS(8)
