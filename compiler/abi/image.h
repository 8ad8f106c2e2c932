// An image, as a kernel's argument.
#pragma once

#include <stdint.h>

struct weft_image_argument {
    void *address;
    uint64_t size; // in bytes
    uint64_t row_pitch;
    uint64_t slice_pitch;
    uint32_t width;
    uint32_t height;
    uint32_t depth;
    uint32_t array_size;
    // Kernels are specialised on these two.
    uint32_t channel_order;
    uint32_t channel_type;
};
