// What the front end knows about a kernel before any machine code exists.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum weft_argument_kind {
    WEFT_ARGUMENT_VALUE,    // a scalar, vector or struct: its bytes
    WEFT_ARGUMENT_GLOBAL,   // struct weft_buffer_argument
    WEFT_ARGUMENT_CONSTANT, // struct weft_buffer_argument
    WEFT_ARGUMENT_LOCAL,    // struct weft_local_argument
    WEFT_ARGUMENT_IMAGE,    // struct weft_image_argument; the kernel gets a pointer to it
    WEFT_ARGUMENT_SAMPLER,  // a uint32_t of CLK_* bits; the kernel gets it as a pointer's value
};

enum weft_access { WEFT_ACCESS_READ = 1, WEFT_ACCESS_WRITE = 2 };

struct weft_argument_info {
    const char *name;
    uint32_t kind;   // enum weft_argument_kind
    uint32_t offset; // in the argument block, aligned for its type
    uint32_t size;   // in the argument block
    uint32_t access; // enum weft_access bits
};

struct weft_kernel_info {
    const char *name;
    const struct weft_argument_info *arguments;
    uint32_t argument_count;
    uint32_t argument_block_size;
    uint32_t required_local_size[3]; // all 0 without reqd_work_group_size
    // It has barriers or local memory, or asks about its group. Code for other kernels does not
    // depend on the local size.
    bool uses_groups;
};
