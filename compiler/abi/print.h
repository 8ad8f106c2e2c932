// The `values` of weft_worker.print: for each argument of printf after the format, a
// weft_print_value and then its elements, padded to a multiple of WEFT_PRINT_ALIGNMENT bytes.
#pragma once

#include <stdint.h>

#define WEFT_PRINT_ALIGNMENT 8

enum weft_print_kind { WEFT_PRINT_INTEGER, WEFT_PRINT_FLOAT, WEFT_PRINT_POINTER };

struct weft_print_value {
    uint16_t kind;          // enum weft_print_kind
    uint16_t element_size;  // 1, 2, 4 or 8; a float has 4 or 8
    uint32_t element_count; // 1 for a scalar
};
