// What the front end knows about a kernel before any machine code exists.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// An argument block is smaller than this.
#define WEFT_MAX_ARGUMENT_BYTES (1 << 20)

enum weft_argument_kind {
    WEFT_ARGUMENT_VALUE,    // a scalar, vector or struct: its bytes
    WEFT_ARGUMENT_GLOBAL,   // struct weft_buffer_argument
    WEFT_ARGUMENT_CONSTANT, // struct weft_buffer_argument
    WEFT_ARGUMENT_LOCAL,    // struct weft_local_argument
    WEFT_ARGUMENT_IMAGE,    // struct weft_image_argument; the kernel gets a pointer to it
    WEFT_ARGUMENT_SAMPLER,  // a uint32_t of CLK_* bits; the kernel gets it as a pointer's value
};

enum weft_access { WEFT_ACCESS_READ = 1, WEFT_ACCESS_WRITE = 2 };

enum weft_qualifier {
    WEFT_QUALIFIER_CONST = 1 << 0,
    WEFT_QUALIFIER_RESTRICT = 1 << 1,
    WEFT_QUALIFIER_VOLATILE = 1 << 2,
    // An image has one of these, or both when it is read_write.
    WEFT_QUALIFIER_READABLE = 1 << 3,
    WEFT_QUALIFIER_WRITABLE = 1 << 4,
};

struct weft_argument_info {
    const char *name;
    const char *type_name;      // as written, without qualifiers: "real*"
    const char *base_type_name; // with typedefs resolved: "float*", "image2d_t"
    uint32_t kind;              // enum weft_argument_kind
    uint32_t offset;            // in the argument block, aligned for its type
    uint32_t size;              // in the argument block
    uint32_t access;            // enum weft_access bits: what the kernel may do through it
    uint32_t qualifiers;        // enum weft_qualifier bits
    bool is_integer;            // a scalar integer value
    // For a member pointer: the index of the struct that holds it, and its offset in that.
    uint32_t holder, holder_offset;
};

struct weft_kernel_info {
    const char *name;
    const char *attributes; // for CL_KERNEL_ATTRIBUTES
    const struct weft_argument_info *arguments;
    // The application sets the first `given_count`. The rest are member pointers: copies of the
    // pointers inside structs that it passes by value.
    uint32_t argument_count, given_count;
    uint32_t argument_block_size;
    uint32_t required_local_size[3];   // all 0 without reqd_work_group_size
    uint32_t required_sub_group_size;  // 0 without intel_reqd_sub_group_size
    uint32_t required_sub_group_count; // 0 unless a SPIR-V module states one
    uint32_t dimensions;               // in which it seems to ask for its global id
    uint64_t local_bytes;              // its own `local` variables, without the arguments
    uint64_t private_bytes;            // an estimate, for each work-item
    // It has barriers or local memory, or asks about its group. Code for other kernels does not
    // depend on the local size.
    bool uses_groups;
    bool uses_sub_groups;
    bool uses_printf;
    bool uses_variables;       // it reaches the program's block of variables
    bool uses_stored_pointers; // it may reach memory through a pointer that is not an argument
    bool needs_uniform_groups; // the local size must divide the global size
};

// The sub-group sizes that a kernel may require: the powers of two between these limits.
#define WEFT_MIN_SUB_GROUP_SIZE 1
#define WEFT_MAX_SUB_GROUP_SIZE 64
#define WEFT_SUB_GROUP_SIZES 1, 2, 4, 8, 16, 32, 64

// By default a register of 32-bit lanes, but no fewer than code written for GPUs expects.
static inline uint32_t weft_sub_group_size(const struct weft_kernel_info *kernel,
                                           unsigned vector_bits)
{
    if (kernel->required_sub_group_size)
        return kernel->required_sub_group_size;
    return vector_bits > 256 ? 16 : 8;
}
