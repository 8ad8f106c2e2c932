// Evaluates a kernel's footprint for a launch. The driver does so before it runs unchecked code,
// and the compiler to learn which accesses it may leave unchecked.
#pragma once

#include "compiler/abi/footprint.h"
#include "compiler/abi/launch.h"

#include <stdbool.h>
#include <stddef.h>

struct footprint_query {
    // Without arguments, it stands for every launch with its local size, or with any if that is 0.
    const struct weft_launch *launch;
    const void *local_arguments;      // if set, an argument block for the sizes of local ones alone
    const struct weft_group_box *box; // NULL for all the groups

    // Results, each wanted unless it is NULL.
    struct weft_footprint *arguments; // within their objects
    uint32_t argument_count;
    bool *is_inside; // by step, for the accesses. One that cannot be reached may count as outside
};

// How an argument's bytes move along a dimension: the groups with id `g` there may access those of
// `rest`, plus `slope` times `g`. The ranges may reach outside the object, though no access does.
struct footprint_sweep {
    int64_t slope; // never negative
    struct weft_footprint rest;
};

// For a launch that fits, and has several groups in that dimension.
void footprint_sweep(const struct weft_footprint_program *program, const struct weft_launch *launch,
                     unsigned dimension, struct footprint_sweep *arguments, uint32_t count,
                     void *workspace);

size_t footprint_workspace_size(const struct weft_footprint_program *program);

// Returns whether every access that the code leaves unchecked is inside its object. The workspace
// is aligned as by malloc(), and need not be cleared.
bool footprint_evaluate(const struct weft_footprint_program *program,
                        const struct footprint_query *query, void *workspace);
