// The values that are live across a kernel's barriers, and how each gets to the other side.
#pragma once

#include "compiler/vectorise/shapes.h"

struct crossing {
    LLVMValueRef value;
    enum {
        CROSSING_RECOMPUTED, // from ids and other crossings
        CROSSING_SHARED,     // once, in the group's state
        CROSSING_KEPT,       // for each work-item
    } kind;
    uint64_t offset;
    struct list barriers; // the blocks at which it is live
};

struct crossings {
    struct item_kernel *kernel;
    const struct shapes *shapes;
    struct map by_value;
    struct list kept;
    struct list *live; // by block: the crossings at each one that starts with a barrier
};

// Whether a block starts with a barrier.
bool crossings_is_barrier(LLVMBasicBlockRef block);
bool crossings_has_barrier(const struct cfg *cfg, const struct cfg_loop *loop);

// The blocks that a work-item can run from `start` until its next barrier. Adds those at which it
// meets one to `barriers`.
struct list crossings_region_blocks(const struct cfg_block *start, struct list *barriers);

// Rewrites a varying induction variable in a loop with a barrier as its initial value plus a
// uniform one, which can be recomputed. Returns whether it changed anything.
bool crossings_split_inductions(const struct shapes *shapes);

// Also reserves their room.
struct crossings *crossings_find(struct item_kernel *kernel, const struct shapes *shapes);

// Whether a pointer that is derived from this parameter may reach a region in some other way than
// as the parameter. LLVM would take that pointer and the parameter for different objects.
bool crossings_hide_parameter(const struct crossings *crossings, LLVMValueRef parameter);

// Builds the value at a region's start. `restored` has the parameters, and gains what is built.
LLVMValueRef crossings_restore(const struct crossings *crossings, LLVMValueRef value,
                               struct map *restored);

void crossings_save(const struct crossings *crossings, const struct crossing *crossing,
                    LLVMValueRef value);
