// The launch ABI: what compiled kernel code and the driver hand each other.
#pragma once

#include <stdint.h>

#define WEFT_MAX_GROUP_SIZE 4096
#define WEFT_ARENA_ALIGNMENT 4096
#define WEFT_LOCAL_ALIGNMENT 128
#define WEFT_ARGUMENTS_ALIGNMENT 128

// A global or constant pointer in the argument block.
struct weft_buffer_argument {
    void *address;
    uint64_t size;   // bytes from `address` to the buffer's end, or UINT64_MAX when unknown
    uint64_t before; // bytes from its start to `address`: 0 but for a pointer into shared memory
};

// A local pointer in the argument block.
struct weft_local_argument {
    uint64_t offset; // from the arena's start, a multiple of WEFT_LOCAL_ALIGNMENT
    uint64_t size;
};

// Constant while a launch runs. Unused dimensions have size 1 and offset 0.
struct weft_launch {
    uint64_t global_size[3];
    uint64_t global_offset[3];
    uint64_t local_size[3];  // as enqueued: the last group of a non-uniform range is smaller
    uint64_t group_count[3]; // rounded up
    uint64_t work_dim;
    uint64_t local_argument_bytes; // a multiple of WEFT_LOCAL_ALIGNMENT
    const void *arguments;         // the argument block, laid out by weft_argument_info
    void *variables;               // the program's block of program-scope variables
    uint64_t variables_size;
    uint64_t reaches_large_object; // for the driver: a stored pointer may lead to one
    uint64_t keeps_output_cached; // for the driver: a later launch of its chain comes to it at once
};

// One for each thread that runs kernels.
struct weft_worker {
    // Local arguments come first, then what weft_arena_bytes() asks for.
    void *arena;
    // One printf call. compiler/abi/print.h gives the layout of `values`.
    int32_t (*print)(struct weft_worker *worker, const char *format, const void *values,
                     uint64_t size);
    // Ends the launch, for an `assert` that the work-item with this global id found false.
    void (*fail_assertion)(struct weft_worker *worker, const char *text, const char *file,
                           uint32_t line, uint64_t x, uint64_t y, uint64_t z);

    // The stack that the kernel runs on.
    uint64_t stack_start;
    uint64_t stack_end;
};

// The groups first[d] <= id < end[d]. Never empty. Long runs along dimension 0 are fastest.
struct weft_group_box {
    uint64_t first[3];
    uint64_t end[3];
};

// A code object holds one variant of one kernel, and exports these symbols.
#define WEFT_RUN_SYMBOL "weft_run"
typedef void weft_run_function(const struct weft_launch *launch, struct weft_worker *worker,
                               const struct weft_group_box *box);

// The arena that a worker needs, beyond the local arguments, for groups of this size.
#define WEFT_ARENA_BYTES_SYMBOL "weft_arena_bytes"
typedef uint64_t weft_arena_bytes_function(uint64_t group_size, uint64_t local_argument_bytes);

// uint32_t[3]: the work-items that the code likes to run together. A box that is a multiple of
// this in each dimension runs fastest. All 1 where the code runs one group at a time.
#define WEFT_TILE_SYMBOL "weft_tile"

// Why a launch may fail, or be observed, when only a part of it has run.
enum weft_hazard { WEFT_HAZARD_NONE, WEFT_HAZARD_CHECK, WEFT_HAZARD_ATOMIC, WEFT_HAZARD_TRAP };

// All zero, unless all that the kernel does is `for (i = id; i < end; i += global_size)`, and it
// has no other use for ids or sizes. That holds while 0 < end < WEFT_GRID_STRIDE_LIMIT, for ranges
// of whole groups in one dimension with no offset.
#define WEFT_GRID_STRIDE_LIMIT ((1 << 30) - (1 << 16))
struct weft_grid_stride {
    uint64_t end;
    uint64_t size; // if not 0, the end is the integer of this size at `end` in the argument block
};

// struct weft_needs: what the code asks of the threads that run it.
#define WEFT_NEEDS_SYMBOL "weft_needs"
#define WEFT_UNBOUNDED_STACK UINT64_MAX
struct weft_needs {
    uint64_t stack_bytes; // at most, without the functions of the driver and libc that it calls
    uint64_t may_wait;    // nonzero if a work-item may wait for another, which may be of any group
    uint64_t hazard;      // enum weft_hazard
    struct weft_grid_stride grid_stride;
};

// uint32_t: a bit for each enum weft_plan that may prove faster than the compiler's choice.
#define WEFT_RIVALS_SYMBOL "weft_rivals"

// uint64_t: a bit for each enum weft_optimisation that changed this code.
#define WEFT_APPLIED_SYMBOL "weft_applied"
