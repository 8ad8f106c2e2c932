// Dominators and loops of a reducible function, and the order in which to run its blocks.
#pragma once

#include "compiler/ir/ir.h"

struct cfg_loop {
    struct cfg_block *header;
    struct cfg_block *latch; // the last block, and in a simplified loop the one that repeats it
    struct cfg_loop *parent;
    struct list exits; // the blocks outside that it branches to
    unsigned index, depth;
};

struct cfg_block {
    LLVMBasicBlockRef block;
    struct list predecessors, successors;
    struct cfg_block *dominator; // the immediate one
    struct cfg_loop *loop;       // the innermost one

    // The nesting tree is the dominator tree, except that a block that is dominated from inside a
    // loop that it is not in follows that loop as a whole.
    struct cfg_block *parent;
    struct list children;  // those that run after this block, in the same iteration
    struct list followers; // of a header: those that run after its loop

    // Positions in a walk of the nesting tree. Every edge but a loop's back edge leads to a higher
    // index, and the blocks of a subtree or a loop are consecutive.
    unsigned index, subtree_end;
};

struct cfg {
    LLVMValueRef function;
    struct list blocks; // the reachable ones, by index
    struct list loops;
    struct map by_block;
};

bool cfg_is_reducible(LLVMValueRef function);
struct cfg *cfg_build(LLVMValueRef function);

// NULL for an unreachable block.
struct cfg_block *cfg_find(const struct cfg *cfg, LLVMBasicBlockRef block);
struct cfg_block *cfg_block_of(const struct cfg *cfg, LLVMValueRef instruction);

bool cfg_dominates(const struct cfg_block *above, const struct cfg_block *below);
bool cfg_loop_has(const struct cfg_loop *loop, const struct cfg_block *block);
bool cfg_is_header(const struct cfg_block *block);
bool cfg_leaves_loop(const struct cfg_block *block); // its innermost one
bool cfg_is_back_edge(const struct cfg_block *from, const struct cfg_block *to);

bool cfg_is_invariant(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef value);

struct list cfg_loop_instructions(const struct cfg *cfg, const struct cfg_loop *loop);
// What a header phi of a simplified loop starts with.
LLVMValueRef cfg_initial_value(const struct cfg_loop *loop, LLVMValueRef phi);

// Marks, by index, the blocks that can be reached from those that are marked, or that can reach
// them.
void cfg_spread(const struct cfg *cfg, bool *marked, bool forwards);

// Calls `visit` once for each block at whose start `value` is live because `block` needs it there.
// `seen` has an entry for each block, and holds `value` for those already visited.
typedef void cfg_live_visitor(void *context, LLVMValueRef value, struct cfg_block *block);
struct cfg_liveness {
    const struct cfg *cfg;
    LLVMValueRef *seen;
    struct cfg_block **stack;
    cfg_live_visitor *visit;
    void *context;
};
struct cfg_liveness cfg_liveness(const struct cfg *cfg, cfg_live_visitor *visit, void *context);
void cfg_live_into(struct cfg_liveness *liveness, LLVMValueRef value, struct cfg_block *block);
// The same for every use of an instruction.
void cfg_live_ranges(struct cfg_liveness *liveness, LLVMValueRef value);
