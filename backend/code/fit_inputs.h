// The words of a launch, besides its sizes, on which the answer of a footprint depends.
#pragma once

#include "compiler/abi/footprint.h"
#include "compiler/abi/launch.h"

#include <string.h>

enum fit_input_kind {
    FIT_INPUT_SCALAR, // what a WEFT_STEP_ARGUMENT reads
    FIT_INPUT_BOUND,  // the `size` or `before` of an argument that is accessed
    FIT_INPUT_LAUNCH_WORD,
};

struct fit_input {
    uint32_t offset;
    uint16_t size;
    uint16_t kind; // enum fit_input_kind
};

// The values low <= value <= high of an input.
struct fit_range {
    int64_t low, high;
};

// Lists each input once, in an array to free(). Returns NULL when there is no memory.
struct fit_input *fit_inputs_list(const struct weft_footprint_program *program, uint32_t *count);

// A program that stands for all launches whose scalars are in their ranges, to free(). NULL when
// there is no memory, or no room for its steps.
struct weft_footprint_program *fit_inputs_widen(const struct weft_footprint_program *program,
                                                const struct fit_input *inputs,
                                                const struct fit_range *ranges, uint32_t count);

// As a signed number, which is how a footprint reads it.
static inline int64_t fit_input_value(struct fit_input input, const struct weft_launch *launch)
{
    const void *base = input.kind == FIT_INPUT_LAUNCH_WORD ? launch : launch->arguments;
    const char *value = (const char *)base + input.offset;
    uint64_t word = 0;
    // Nearly all have one of these sizes, and a fixed size needs no call.
    if (input.size == sizeof(uint64_t))
        memcpy(&word, value, sizeof(uint64_t));
    else if (input.size == sizeof(uint32_t))
        memcpy(&word, value, sizeof(uint32_t));
    else
        memcpy(&word, value, input.size);
    unsigned unused = 64 - 8 * input.size;
    return (int64_t)(word << unused) >> unused;
}
