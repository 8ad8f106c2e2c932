// Array libraries launch a few groups, and each work-item strides through the whole array. Then no
// group has a part of memory to itself. If the loop is all that the kernel does, a launch with a
// work-item for each index does the same, provided that the iterations are independent. The driver
// proves that from the footprint.
//
// Needs the kernel with its checks, and so without the variables that SROA removes. Leaves its
// `grid_stride` set if:
// - the loop's only state is its counter, which goes from the global id in steps of the global size
//   while it is below an argument or a constant;
// - nothing else uses an id or a size, and nothing outside the loop has an effect;
// - it has no private array, local memory, barrier or sub-group function.
//
//     for (i = get_global_id(0); i < 1000; i += get_global_size(0)) z[i] = x[i];
//     // becomes, in a variant for a global size of 1,000 or more,
//     i = get_global_id(0); if (i < 1000) z[i] = x[i];
#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/checks/passes.h"

struct match {
    struct map parts; // the instructions that make the counter's start and step
    LLVMValueRef counter, advance;
};

// These change no number from 0 to 2^31.
static LLVMValueRef without_casts(LLVMValueRef value, struct map *parts)
{
    while (ir_opcode(value) == LLVMSExt || ir_opcode(value) == LLVMZExt ||
           (ir_opcode(value) == LLVMTrunc && ir_bits(LLVMTypeOf(value)) >= 32)) {
        if (parts)
            map_mark(parts, value);
        value = LLVMGetOperand(value, 0);
    }
    if (parts)
        map_mark(parts, value);
    return value;
}

static int query_of(LLVMValueRef value)
{
    value = without_casts(value, NULL);
    int query = ir_calls(value, PRIMITIVE_ITEM)
                    ? (int)LLVMConstIntGetZExtValue(LLVMGetOperand(value, 0))
                    : -1;
    return query == ITEM_ENQUEUED_LOCAL_SIZE ? ITEM_LOCAL_SIZE : query;
}

static bool is_in_groups(LLVMValueRef value, int factor)
{
    value = without_casts(value, NULL);
    for (unsigned side = 0; ir_opcode(value) == LLVMMul && side < 2; side++)
        if (query_of(LLVMGetOperand(value, side)) == ITEM_LOCAL_SIZE &&
            query_of(LLVMGetOperand(value, !side)) == factor)
            return true;
    return false;
}

static bool is_global_id(LLVMValueRef value)
{
    value = without_casts(value, NULL);
    for (unsigned side = 0; ir_opcode(value) == LLVMAdd && side < 2; side++)
        if (query_of(LLVMGetOperand(value, side)) == ITEM_LOCAL_ID &&
            is_in_groups(LLVMGetOperand(value, !side), ITEM_GROUP_ID))
            return true;
    return query_of(value) == ITEM_GLOBAL_ID;
}

static bool is_global_size(LLVMValueRef value)
{
    return query_of(value) == ITEM_GLOBAL_SIZE || is_in_groups(value, ITEM_GROUP_COUNT);
}

static void add_parts(struct match *match, LLVMValueRef value)
{
    value = without_casts(value, &match->parts);
    for (unsigned i = 0; !ir_calls(value, PRIMITIVE_ITEM) && i < 2; i++)
        add_parts(match, LLVMGetOperand(value, i));
}

static bool match_counter(const struct cfg_loop *loop, struct match *match)
{
    LLVMValueRef counter = LLVMGetFirstInstruction(loop->header->block);
    if (!LLVMIsAPHINode(counter) || LLVMIsAPHINode(LLVMGetNextInstruction(counter)) ||
        LLVMCountIncoming(counter) != 2 || !ir_is_integer(LLVMTypeOf(counter)) ||
        ir_bits(LLVMTypeOf(counter)) < 32 || !is_global_id(cfg_initial_value(loop, counter)))
        return false;
    match->counter = counter;
    match->advance = without_casts(ir_incoming(counter, loop->latch->block), NULL);
    for (unsigned side = 0; ir_opcode(match->advance) == LLVMAdd && side < 2; side++) {
        LLVMValueRef step = LLVMGetOperand(match->advance, !side);
        if (without_casts(LLVMGetOperand(match->advance, side), NULL) == counter &&
            is_global_size(step)) {
            add_parts(match, cfg_initial_value(loop, counter));
            add_parts(match, step);
            return true;
        }
    }
    return false;
}

// The next index must be no more visible than the step is.
static bool leads_only_to_counter(const struct match *match, LLVMValueRef value)
{
    struct list users = ir_users(value);
    LIST_EACH (LLVMValueRef, user, users)
        if (user != match->counter &&
            (without_casts(user, NULL) != match->advance || !leads_only_to_counter(match, user)))
            return false;
    return true;
}

static bool is_hidden(const struct match *match, LLVMValueRef part)
{
    struct list users = ir_users(part);
    LIST_EACH (LLVMValueRef, user, users)
        if (!map_get(&match->parts, user) && user != match->counter && user != match->advance)
            return false;
    return true;
}

static bool stands_in_the_way(const struct match *match, const struct cfg_loop *loop,
                              const struct cfg_block *block, LLVMValueRef instruction)
{
    if (map_get(&match->parts, instruction))
        return !is_hidden(match, instruction);
    if (ir_calls(instruction, PRIMITIVE_ITEM))
        return query_of(instruction) <= ITEM_LOCAL_LINEAR_ID && LLVMGetFirstUse(instruction);
    bool is_in_body = cfg_loop_has(loop, block) && block != loop->header;
    return LLVMIsAAllocaInst(instruction) ||
           (!is_in_body && !LLVMIsATerminatorInst(instruction) && ir_has_effects(instruction));
}

static bool is_all_there_is(const struct match *match, const struct cfg *cfg,
                            const struct cfg_loop *loop)
{
    LIST_EACH (const struct cfg_block *, block, cfg->blocks) {
        if (block->loop && !cfg_loop_has(loop, block))
            return false;
        LIST_EACH (const struct cfg_block *, successor, block->successors)
            if (block != loop->header && cfg_loop_has(loop, block) &&
                !cfg_loop_has(loop, successor))
                return false;
        EACH_INSTRUCTION (instruction, block->block)
            if (stands_in_the_way(match, loop, block, instruction))
                return false;
    }
    return leads_only_to_counter(match, match->advance);
}

static bool match_end(const struct kernel *kernel, const struct cfg *cfg,
                      const struct cfg_loop *loop, const struct match *match,
                      struct weft_grid_stride *stride)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->header->block);
    if (ir_opcode(branch) != LLVMBr || !LLVMIsConditional(branch) || loop->exits.count != 1 ||
        ir_opcode(LLVMGetCondition(branch)) != LLVMICmp)
        return false;
    LLVMValueRef test = LLVMGetCondition(branch);
    bool stays = cfg_loop_has(loop, cfg_find(cfg, LLVMGetSuccessor(branch, 0)));
    unsigned side = without_casts(LLVMGetOperand(test, 1), NULL) == match->counter;
    if (without_casts(LLVMGetOperand(test, side), NULL) != match->counter ||
        ir_order_of(test, side, stays).relation != IR_BELOW)
        return false;
    LLVMValueRef end = without_casts(LLVMGetOperand(test, !side), NULL);
    int64_t number;
    if (ir_constant(end, &number)) {
        *stride = (struct weft_grid_stride){(uint64_t)number, 0};
        return number > 0 && number < WEFT_GRID_STRIDE_LIMIT;
    }
    unsigned index =
        LLVMIsAArgument(end) ? kernel_parameter_index(end) - PARAMETER_FIRST_ARGUMENT : UINT32_MAX;
    if (index >= kernel->facts.argument_count || !kernel->info->arguments[index].is_integer)
        return false;
    *stride =
        (struct weft_grid_stride){kernel->arguments[index].offset, kernel->arguments[index].size};
    return true;
}

static bool shares_within_groups(const struct kernel *kernel)
{
    for (unsigned i = 0; i < kernel->facts.argument_count; i++)
        if (kernel->arguments[i].kind == WEFT_ARGUMENT_LOCAL)
            return true;
    return kernel->facts.has_barriers || kernel->facts.uses_sub_groups || kernel->info->local_bytes;
}

// 0 unless the variant knows it.
static uint64_t known_end(const struct weft_variant *variant, struct weft_grid_stride stride)
{
    for (uint32_t i = 0; stride.size && i < variant->known_count; i++)
        if (variant->known[i].offset == stride.end && variant->known[i].size == stride.size)
            return variant->known[i].bits >> (8 * stride.size - 1) ? 0 : variant->known[i].bits;
    return stride.size ? 0 : stride.end;
}

static bool has_one_trip(const struct kernel *kernel, struct weft_grid_stride stride)
{
    uint64_t size = kernel->variant->global_size[0], end = known_end(kernel->variant, stride);
    return end && end <= size && size <= WEFT_GRID_STRIDE_LIMIT + WEFT_MAX_GROUP_SIZE &&
           kernel_assumes(kernel, WEFT_ASSUME_ZERO_OFFSET) &&
           kernel_assumes(kernel, WEFT_ASSUME_UNIFORM_GROUPS);
}

// The counter becomes its start, and the way back a return, as nothing that follows has an effect.
static void cut_back_edge(const struct cfg_loop *loop, LLVMValueRef counter)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->latch->block);
    edit_replace(counter, cfg_initial_value(loop, counter));
    build_before(branch);
    LLVMBasicBlockRef end = build_block("once");
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        if (LLVMGetSuccessor(branch, i) == loop->header->block)
            LLVMSetSuccessor(branch, i, end);
    LLVMSetMetadata(branch, ir_metadata_kind("llvm.loop"), NULL);
    build_enter(end);
    LLVMBuildRetVoid(ir.builder);
}

void pass_find_grid_stride(struct kernel *kernel)
{
    if (shares_within_groups(kernel) || !cfg_is_reducible(kernel->function))
        return;
    const struct cfg *cfg = cfg_build(kernel->function);
    const struct cfg_loop *loop = cfg->loops.count ? cfg->loops.items[0] : NULL;
    while (loop && loop->parent)
        loop = loop->parent;
    struct match match = {0};
    struct weft_grid_stride stride;
    if (!loop || !match_counter(loop, &match) || !match_end(kernel, cfg, loop, &match, &stride) ||
        !is_all_there_is(&match, cfg, loop))
        return;
    kernel->facts.grid_stride = stride;
    if (!has_one_trip(kernel, stride))
        return;
    kernel_note(kernel, WEFT_OPT_GRID_STRIDE);
    cut_back_edge(loop, match.counter);
}
