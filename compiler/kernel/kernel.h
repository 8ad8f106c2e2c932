// A kernel on its way through the passes: one function that runs one work-item, and that takes
// everything it knows about the launch as parameters.
#pragma once

#include "compiler/abi/kernel.h"
#include "compiler/abi/launch.h"
#include "compiler/abi/optimisations.h"
#include "compiler/abi/variant.h"
#include "compiler/ir/ir.h"

#include <stdio.h>

// The parameters of the item function, and of each region's. Those that come in threes have one
// for each dimension.
enum kernel_parameter {
    // What the work-item loops count: the global id in a merged dimension, else the local id.
    PARAMETER_POSITION = 0,
    PARAMETER_GROUP_ID = 3,
    PARAMETER_GROUP_ORIGIN = 6, // the global id of the group's first work-item
    PARAMETER_LOCAL_SIZE = 9,
    PARAMETER_ENQUEUED_LOCAL_SIZE = 12,
    PARAMETER_GLOBAL_SIZE = 15,
    PARAMETER_GLOBAL_OFFSET = 18,
    PARAMETER_GROUP_COUNT = 21,
    PARAMETER_WORK_DIM = 24,
    PARAMETER_SLOT,       // the work-item's number among those that run at once
    PARAMETER_SLOT_COUNT, // how many those are
    PARAMETER_KEPT_COUNT, // the group's size, padded

    PARAMETER_FIRST_WORD, // 64-bit integers
    PARAMETER_ARENA = PARAMETER_FIRST_WORD,
    PARAMETER_LOCAL_END,
    PARAMETER_ARENA_END,
    PARAMETER_VARIABLES_SIZE,

    PARAMETER_FIRST_POINTER,
    PARAMETER_WORKER = PARAMETER_FIRST_POINTER,
    PARAMETER_ARGUMENT_BLOCK,
    PARAMETER_VARIABLES,
    PARAMETER_STATE_IN,  // values that are the same for the whole group, from earlier regions
    PARAMETER_STATE_OUT, // and for later ones
    PARAMETER_KEPT,      // what each work-item keeps across barriers
    PARAMETER_SCRATCH,   // private arrays of the work-items that run at once

    // One for each kernel argument, then one for each local variable.
    PARAMETER_FIRST_ARGUMENT,
};

// How the work-items of a group pass its barriers.
enum barrier_flow {
    FLOW_TOGETHER,  // all reach the same ones
    FLOW_SURVIVORS, // some may return early, and the others reach the same ones
    FLOW_APART,     // each has its own resume point
};

struct region {
    LLVMValueRef function;
    struct list successors; // regions
    bool returns;
    unsigned index;
    struct region_plan *plan; // see passes/groups/item_loops.h
    unsigned line;            // of the barrier that it follows
    const char *file;         // NULL for the program's own text
};

struct local_variable {
    LLVMValueRef variable;
    const char *name;
    uint64_t offset, size; // once it is placed
};

// What the passes know of a kernel argument.
struct kernel_argument {
    uint32_t kind, offset, size, access; // as in struct weft_argument_info
    uint32_t is_own_object;              // no other argument leads to what it may write
};

// All that the passes up to `simplify` find out, and that later ones may read. It holds no pointer,
// since its bytes go into the fingerprint.
struct kernel_facts {
    unsigned argument_count, argument_block_size;
    unsigned sub_group_size;
    bool uses_sub_groups;
    bool optimise, debug;
    bool shows_variables; // to a debugger, so they stay in memory
    bool flushes_denormals;
    bool has_barriers;
    bool has_checks;         // some access is tested as the kernel runs
    bool has_ordered_memory; // fences, volatile accesses or atomics that order others
    bool may_wait;           // for another work-item: see analysis/waiting.h
    // It orders memory or has volatile local memory, as GPU code that does without barriers has.
    // Such code works only while it has lanes, so it gets no trial of scalar code.
    bool may_expect_lockstep;
    // The work-item loops run straight across groups in this dimension.
    bool merged[3];
    // The lanes that its sub-group primitives need. 0 when it has none.
    unsigned sub_group_lanes;
    // Rows are no multiple of those, so there is one position: the linear local id.
    bool is_linearised;
    enum weft_hazard hazard;
    struct weft_grid_stride grid_stride;
};

struct kernel {
    const char *name;
    const struct weft_variant *variant;
    struct kernel_facts facts;
    struct kernel_argument *arguments;
    const struct weft_kernel_info *info; // NULL after `simplify`
    const struct weft_launch *launch;    // the same, or when no launch waits for this code
    FILE *report;
    const char *error;
    uint64_t *applied; // a bit for each enum weft_optimisation that has changed the code

    LLVMValueRef function;
    LLVMTypeRef index_type;      // of the parameters before PARAMETER_FIRST_WORD
    struct bounds *bounds;       // NULL when no check can fail the command
    struct debugging *debugging; // NULL without debug information

    // The groups that run as one, side by side. Above 1, the variant's local size is that of them
    // all.
    unsigned coarsening;
    // Short vectors stay whole: a register holds those of a few work-items, end to end.
    bool keeps_vectors;
    // Small private arrays have become values. At width 1 they would have stayed in memory.
    bool has_promoted_arrays;
    // Kept values lie side by side along dimension 1, because that is where the lanes run.
    bool keeps_by_column;
    unsigned private_tables; // for the atomics that carry KERNEL_PRIVATISED_TAG

    struct list locals; // struct local_variable
    uint64_t local_bytes;
    uint64_t kept_bytes, scratch_bytes; // for each work-item
    unsigned arena_alignment;

    struct list regions; // struct region, in the order of their barriers
    enum barrier_flow flow;
    uint64_t state_bytes;
    uint64_t resume_offset; // among the kept bytes, unless the flow is FLOW_TOGETHER
};

// The group's state starts with 32-bit words: the next region, or with FLOW_APART a flag for each
// region that some work-item waits at.
enum { KERNEL_FINISHED = -1 };

// Pads the number of work-items in kept arrays, so that they do not share cache sets.
enum { KERNEL_KEPT_PADDING = 16 };

// Metadata on an atomic update that may wait in a table.
#define KERNEL_PRIVATISED_TAG "weft.privatised"

// An attribute of the item function until the race checker has seen its accesses. LLVM then makes
// no load for a work-item that a branch keeps from it.
#define KERNEL_NO_SPECULATION "sanitize_thread"

// The most work-items that run at once.
enum { KERNEL_MAX_SLOTS = 256 };

static inline bool kernel_assumes(const struct kernel *kernel, enum weft_assumption assumption)
{
    return kernel->variant->assumptions & assumption;
}

static inline bool kernel_may(const struct kernel *kernel, enum weft_optimisation optimisation)
{
    return !(kernel->variant->skipped >> optimisation & 1);
}

// Call this where code is changed or built, and not where a plan is only costed.
static inline void kernel_note(const struct kernel *kernel, enum weft_optimisation optimisation)
{
    *kernel->applied |= UINT64_C(1) << optimisation;
}

// Whether no region will have lanes, whatever the estimates say.
static inline bool kernel_is_scalar(const struct kernel *kernel)
{
    const struct weft_variant *variant = kernel->variant;
    return variant->width == 1 || (!variant->width && variant->plan == WEFT_PLAN_SCALAR);
}

// A second-tier variant, which repays more compile time.
static inline bool kernel_is_hot(const struct kernel *kernel)
{
    return kernel->variant->global_size[0];
}

// Starts what the kernel keeps about its item function, from the module alone.
void kernel_adopt(struct kernel *kernel, LLVMValueRef function);

// A parameter of the function under construction, or the constant that the variant gives it.
LLVMValueRef kernel_parameter(const struct kernel *kernel, unsigned parameter);
LLVMValueRef kernel_known_parameter(const struct kernel *kernel, unsigned parameter); // or NULL

// One more than a parameter's largest value, or 0 when that is not known.
uint64_t kernel_parameter_limit(const struct kernel *kernel, unsigned parameter);

// The index of a parameter in its function.
unsigned kernel_parameter_index(LLVMValueRef parameter);

LLVMValueRef kernel_linear_id(const struct kernel *kernel);
// The work-item's place in kept arrays.
LLVMValueRef kernel_kept_index(const struct kernel *kernel);

// Of the work-item with these parameter values.
LLVMValueRef kernel_global_id(const struct kernel *kernel, const LLVMValueRef *parameters,
                              unsigned dimension);

// Makes room for `size` more bytes in one of the kernel's areas, and returns their offset.
uint64_t kernel_reserve(struct kernel *kernel, uint64_t *area, uint64_t size, unsigned alignment);

// The work-item's element of the array at `offset` among the kept bytes.
LLVMValueRef kernel_kept_address(const struct kernel *kernel, uint64_t offset, uint64_t size);

// Whether a parameter leads to memory that no other parameter does, unless both only read it.
bool kernel_is_own_object(const struct kernel *kernel, unsigned parameter);

// Whether, besides, no other work-item changes what this one accesses there between two barriers.
bool kernel_is_unaliased(const struct kernel *kernel, unsigned parameter);

// The local id of the work-item at this position of a linearised kernel.
LLVMValueRef kernel_local_id_at(LLVMValueRef position, const LLVMValueRef *local_size,
                                unsigned dimension);
