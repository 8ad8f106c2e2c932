#include "compiler/ir/cfg.h"

struct cfg_block *cfg_find(const struct cfg *cfg, LLVMBasicBlockRef block)
{
    return map_get(&cfg->by_block, block);
}

struct cfg_block *cfg_block_of(const struct cfg *cfg, LLVMValueRef instruction)
{
    return cfg_find(cfg, LLVMGetInstructionParent(instruction));
}

static struct cfg_block *discover(struct cfg *cfg, LLVMBasicBlockRef block, struct list *postorder)
{
    struct cfg_block *node = cfg_find(cfg, block);
    if (node)
        return node;
    node = SCRATCH_NEW(struct cfg_block, 1);
    node->block = block;
    map_put(&cfg->by_block, block, node);
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    // Backwards, so that the reversed order follows the source.
    for (unsigned i = LLVMGetNumSuccessors(terminator); i-- > 0;) {
        struct cfg_block *successor = discover(cfg, LLVMGetSuccessor(terminator, i), postorder);
        if (!list_has(&node->successors, successor)) {
            list_add(&node->successors, successor);
            list_add(&successor->predecessors, node);
        }
    }
    list_add(postorder, node);
    return node;
}

bool cfg_is_back_edge(const struct cfg_block *from, const struct cfg_block *to)
{
    return to->index <= from->index;
}

static struct cfg_block *common_dominator(struct cfg_block *left, struct cfg_block *right)
{
    while (left != right) {
        if (left->index > right->index)
            left = left->dominator;
        else
            right = right->dominator;
    }
    return left;
}

// In a reducible function back edges change no dominator, so one pass is enough.
static void find_dominators(const struct list *order)
{
    LIST_EACH (struct cfg_block *, block, *order)
        LIST_EACH (struct cfg_block *, from, block->predecessors)
            if (!cfg_is_back_edge(from, block))
                block->dominator =
                    block->dominator ? common_dominator(block->dominator, from) : from;
}

bool cfg_dominates(const struct cfg_block *above, const struct cfg_block *below)
{
    while (below && below->index > above->index)
        below = below->dominator;
    return below == above;
}

// Inner loops are found first, and are skipped whole on the way back from a latch.
static void claim_loop_body(struct cfg_loop *loop, struct list *work)
{
    LIST_EACH (struct cfg_block *, reached, *work) {
        struct cfg_block *block = reached;
        if (block->loop) {
            struct cfg_loop *inner = block->loop;
            while (inner->parent)
                inner = inner->parent;
            if (inner == loop)
                continue;
            inner->parent = loop;
            block = inner->header;
        } else {
            block->loop = loop;
        }
        LIST_EACH (struct cfg_block *, from, block->predecessors)
            list_add(work, from);
    }
}

static void find_loops(struct cfg *cfg, const struct list *order)
{
    for (unsigned i = order->count; i-- > 0;) {
        struct cfg_block *header = order->items[i];
        struct list latches = {0};
        LIST_EACH (struct cfg_block *, from, header->predecessors)
            if (cfg_is_back_edge(from, header))
                list_add(&latches, from);
        if (!latches.count)
            continue;
        struct cfg_loop *loop = header->loop = SCRATCH_NEW(struct cfg_loop, 1);
        loop->header = header;
        loop->index = cfg->loops.count;
        list_add(&cfg->loops, loop);
        claim_loop_body(loop, &latches);
    }
    LIST_EACH (struct cfg_loop *, loop, cfg->loops)
        for (struct cfg_loop *outer = loop; outer; outer = outer->parent)
            loop->depth++;
}

bool cfg_is_header(const struct cfg_block *block)
{
    return block->loop && block->loop->header == block;
}

static void nest(struct cfg_block *block)
{
    struct cfg_loop *around = cfg_is_header(block) ? block->loop->parent : block->loop;
    struct cfg_loop *left = block->dominator->loop;
    if (left == around) {
        block->parent = block->dominator;
        list_add(&block->parent->children, block);
        return;
    }
    while (left->parent != around)
        left = left->parent;
    block->parent = left->header;
    list_add(&block->parent->followers, block);
}

static void number(struct cfg *cfg, struct cfg_block *block)
{
    block->index = cfg->blocks.count;
    list_add(&cfg->blocks, block);
    LIST_EACH (struct cfg_block *, child, block->children)
        number(cfg, child);
    if (cfg_is_header(block))
        block->loop->latch = cfg->blocks.items[cfg->blocks.count - 1];
    LIST_EACH (struct cfg_block *, follower, block->followers)
        number(cfg, follower);
    block->subtree_end = cfg->blocks.count;
}

bool cfg_loop_has(const struct cfg_loop *loop, const struct cfg_block *block)
{
    return block->index >= loop->header->index && block->index <= loop->latch->index;
}

bool cfg_leaves_loop(const struct cfg_block *block)
{
    LIST_EACH (const struct cfg_block *, to, block->successors)
        if (block->loop && !cfg_loop_has(block->loop, to))
            return true;
    return false;
}

static void find_exits(struct cfg_block *block)
{
    LIST_EACH (struct cfg_block *, to, block->successors)
        for (struct cfg_loop *loop = block->loop; loop && !cfg_loop_has(loop, to);
             loop = loop->parent)
            if (!list_has(&loop->exits, to))
                list_add(&loop->exits, to);
}

// Returns the reachable blocks in reverse postorder, with their dominators.
static struct list order_blocks(struct cfg *cfg)
{
    struct list postorder = {0}, order = {0};
    discover(cfg, LLVMGetEntryBasicBlock(cfg->function), &postorder);
    for (unsigned i = postorder.count; i-- > 0;) {
        ((struct cfg_block *)postorder.items[i])->index = order.count;
        list_add(&order, postorder.items[i]);
    }
    find_dominators(&order);
    return order;
}

bool cfg_is_reducible(LLVMValueRef function)
{
    struct list order = order_blocks(&(struct cfg){.function = function});
    LIST_EACH (const struct cfg_block *, block, order)
        LIST_EACH (const struct cfg_block *, to, block->successors)
            if (cfg_is_back_edge(block, to) && !cfg_dominates(to, block))
                return false;
    return true;
}

struct cfg *cfg_build(LLVMValueRef function)
{
    struct cfg *cfg = SCRATCH_NEW(struct cfg, 1);
    cfg->function = function;
    struct list order = order_blocks(cfg);
    struct cfg_block *entry = order.items[0];
    find_loops(cfg, &order);
    LIST_EACH (struct cfg_block *, block, order)
        if (block != entry)
            nest(block);
    number(cfg, entry);
    LIST_EACH (struct cfg_block *, block, cfg->blocks)
        find_exits(block);
    return cfg;
}

struct list cfg_loop_instructions(const struct cfg *cfg, const struct cfg_loop *loop)
{
    struct list instructions = {0};
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++)
        EACH_INSTRUCTION (instruction, ((const struct cfg_block *)cfg->blocks.items[i])->block)
            list_add(&instructions, instruction);
    return instructions;
}

LLVMValueRef cfg_initial_value(const struct cfg_loop *loop, LLVMValueRef phi)
{
    return ir_incoming(phi, loop->header->dominator->block);
}

void cfg_spread(const struct cfg *cfg, bool *marked, bool forwards)
{
    struct list work = {0};
    LIST_EACH (struct cfg_block *, block, cfg->blocks)
        if (marked[block->index])
            list_add(&work, block);
    LIST_EACH (struct cfg_block *, block, work) {
        const struct list *neighbours = forwards ? &block->successors : &block->predecessors;
        LIST_EACH (struct cfg_block *, next, *neighbours) {
            if (!marked[next->index])
                list_add(&work, next);
            marked[next->index] = true;
        }
    }
}

struct cfg_liveness cfg_liveness(const struct cfg *cfg, cfg_live_visitor *visit, void *context)
{
    return (struct cfg_liveness){cfg, SCRATCH_NEW(LLVMValueRef, cfg->blocks.count),
                                 SCRATCH_NEW(struct cfg_block *, cfg->blocks.count), visit,
                                 context};
}

void cfg_live_into(struct cfg_liveness *liveness, LLVMValueRef value, struct cfg_block *block)
{
    struct cfg_block *definition = cfg_block_of(liveness->cfg, value);
    if (!block || block == definition || liveness->seen[block->index] == value)
        return;
    unsigned depth = 0;
    liveness->seen[block->index] = value;
    liveness->stack[depth++] = block;
    while (depth) {
        block = liveness->stack[--depth];
        liveness->visit(liveness->context, value, block);
        LIST_EACH (struct cfg_block *, from, block->predecessors) {
            if (from == definition || liveness->seen[from->index] == value)
                continue;
            liveness->seen[from->index] = value;
            liveness->stack[depth++] = from;
        }
    }
}

void cfg_live_ranges(struct cfg_liveness *liveness, LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAPHINode(user)) {
            cfg_live_into(liveness, value, cfg_block_of(liveness->cfg, user));
            continue;
        }
        for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == value)
                cfg_live_into(liveness, value,
                              cfg_find(liveness->cfg, LLVMGetIncomingBlock(user, i)));
    }
}

bool cfg_is_invariant(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef value)
{
    return !LLVMIsAInstruction(value) || !cfg_loop_has(loop, cfg_block_of(cfg, value));
}
