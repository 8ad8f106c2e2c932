// From a kernel and a launch to loaded machine code.
//
// A kernel is compiled once for each variant that its launches need. A `struct code` is one such
// variant, loaded. It never changes, and lives as long as the built program that has the kernel.
//
// A launch calls code_select and code_retain when it is enqueued, code_fastest just before it runs,
// and code_account and code_release once it has run.
#pragma once

#include "compiler/abi/checks.h"
#include "compiler/abi/footprint.h"
#include "compiler/abi/kernel.h"
#include "compiler/abi/launch.h"
#include "compiler/abi/variant.h"
#include "support/footprint.h"

#include <stddef.h>

struct built_kernel;

struct code {
    weft_run_function *run;
    weft_arena_bytes_function *arena_bytes;
    const uint32_t *tile; // WEFT_TILE_SYMBOL
    const struct weft_needs *needs;
    const struct weft_kernel_info *info;
    const struct weft_race_sites *race_sites; // NULL when nothing in it is watched
    const struct weft_race_variables *race_locals, *race_globals;
    enum weft_bounds_mode bounds;
    bool tests_footprints;  // it runs on what code_with_footprints gives
    bool flushes_denormals; // it may run in a floating-point mode that takes them for zero
};

// Code that is right for `launch`, of which it reads the sizes, the offset and the arguments. A
// global_size[0] of 0 means that the size is not known yet, and code_refit must follow. With the
// code at hand this takes a few compares and no lock. Otherwise it waits for the cache or the
// compiler, so a worker calls it only as a last resort. On failure, returns NULL and sets `error`
// to a message to free(), or to NULL when memory ran out.
const struct code *code_select(struct built_kernel *kernel, const struct weft_launch *launch,
                               char **error);

// For a launch that has learnt its size: `selected` if the launch fits that code's footprint, or
// else the same variant with more checks. It may wait and fail as code_select does. The reference
// on `selected` covers the result.
const struct code *code_refit(const struct code *selected, const struct weft_launch *launch,
                              char **error);

// Specialised code for `launch` if some is ready, or else `selected`. It never blocks, so any
// thread may call it. The reference on `selected` covers the result.
const struct code *code_fastest(const struct code *selected, const struct weft_launch *launch);

// Slow code for the same launch, which calls the `track` hook. It may wait and fail as code_select
// does. The reference on `selected` covers the result.
const struct code *code_tracking(const struct code *selected, const struct weft_launch *launch,
                                 char **error);

// The footprint of each argument, to free(). NULL when the code has none, when the launch has no
// size yet, or when there is no memory.
struct weft_footprint *code_footprints(const struct code *code, const struct weft_launch *launch);

// How the bytes of each argument move along a dimension in which the launch has several groups. To
// free(). NULL when there is no memory.
struct footprint_sweep *code_sweep(const struct code *code, const struct weft_launch *launch,
                                   unsigned dimension);

// The steps of the code's footprint, which that takes once. 0 if it has none.
uint64_t code_footprint_steps(const struct code *code);

// A copy of `launch` whose argument block is followed by this code's footprints. To free(), or NULL
// when there is no memory.
struct weft_launch *code_with_footprints(const struct code *code, const struct weft_launch *launch);

// Other code that the launch fits, or NULL. With it, the launch must ask code_take_turn which of
// the two runs each of its chunks.
const struct code *code_rival(const struct code *code, const struct weft_launch *launch);

struct code_turn {
    const struct code *code; // the reference on the launch's own code covers it
    uint64_t began;          // 0 unless this chunk is timed
};

struct code_turn code_take_turn(const struct code *code, const struct code *rival);
// `items` is how many work-items the chunk ran, or 0 if it failed.
void code_end_turn(struct code_turn turn, uint64_t items);

// Tells how long `launch` ran, by the clock, which decides what is worth specialising. Never
// blocks.
void code_account(const struct code *code, const struct weft_launch *launch, uint64_t nanoseconds);

void code_retain(const struct code *code);
void code_release(const struct code *code);

// From a constructor: what all checked code calls.
void code_set_hooks(const struct weft_hooks *hooks);

// Whether the caller is the first to report a stray read on this line of the code's program.
bool code_claim_stray_line(const struct code *code, const char *file, uint32_t line);

// The text of a line that a weft_site names, without its indentation, or NULL. To free().
char *code_source_line(const struct code *code, const char *file, uint32_t line);
