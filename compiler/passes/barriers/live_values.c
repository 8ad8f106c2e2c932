#include "compiler/passes/barriers/live_values.h"

#include "compiler/analysis/uniformity.h"
#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/pointers.h"

// The most instructions that are repeated to save one load, and keep an index's shape.
enum { RECOMPUTE_BUDGET = 24 };

bool live_values_is_barrier(LLVMBasicBlockRef block)
{
    return ir_calls(LLVMGetFirstInstruction(block), PRIMITIVE_BARRIER);
}

bool live_values_has_barrier(const struct cfg *cfg, const struct cfg_loop *loop)
{
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++)
        if (live_values_is_barrier(((const struct cfg_block *)cfg->blocks.items[i])->block))
            return true;
    return false;
}

struct list live_values_region_blocks(const struct cfg_block *start, struct list *barriers)
{
    struct map seen = {0};
    struct list blocks = {0};
    list_add(&blocks, (void *)start);
    LIST_EACH (const struct cfg_block *, block, blocks)
        LIST_EACH (struct cfg_block *, successor, block->successors)
            if (map_mark(&seen, successor))
                list_add(live_values_is_barrier(successor->block) ? barriers : &blocks, successor);
    return blocks;
}

static LLVMValueRef add_step(LLVMValueRef sum, LLVMValueRef step, LLVMValueRef carried)
{
    if (ir_opcode(step) != LLVMGetElementPtr)
        return build_binary(ir_opcode(step), sum,
                            LLVMGetOperand(step, LLVMGetOperand(step, 0) == carried));
    struct ir_offsets offsets = ir_gep_offsets(step);
    for (unsigned i = 0; i < offsets.count; i++) {
        LLVMValueRef index = build_resize(offsets.terms[i].index, ir.i64, true);
        sum = build_advance(sum, build_binary_constant(LLVMMul, index, offsets.terms[i].scale));
    }
    return build_advance_constant(sum, offsets.offset);
}

static void split_induction(const struct cfg_loop *loop, LLVMValueRef phi, const struct list *steps)
{
    LLVMValueRef initial = cfg_initial_value(loop, phi);
    LLVMTypeRef type = ir_is_pointer(LLVMTypeOf(phi)) ? ir.i64 : LLVMTypeOf(phi);
    build_before(phi);
    LLVMValueRef progress = LLVMBuildPhi(ir.builder, type, ""), next = progress;
    build_before(LLVMGetBasicBlockTerminator(loop->latch->block));
    for (unsigned i = steps->count; i-- > 0;)
        next = add_step(next, steps->items[i], i + 1 < steps->count ? steps->items[i + 1] : phi);
    LLVMAddIncoming(progress, (LLVMValueRef[]){LLVMConstNull(type), next},
                    (LLVMBasicBlockRef[]){loop->header->dominator->block, loop->latch->block}, 2);
    build_after(phi);
    edit_replace(phi, build_advance(initial, progress));
}

bool live_values_split_inductions(const struct shapes *shapes)
{
    struct list phis = {0}, chains = {0};
    if (!kernel_may(shapes->kernel, WEFT_OPT_SPLIT_INDUCTIONS))
        return false;
    LIST_EACH (const struct cfg_loop *, loop, shapes->cfg->loops) {
        if (!live_values_has_barrier(shapes->cfg, loop))
            continue;
        EACH_PHI (phi, loop->header->block) {
            struct list *steps = SCRATCH_NEW(struct list, 1);
            *steps = uniformity_steps(shapes, phi);
            if (steps->count && shape_is_varying(shapes_of(shapes, phi)) &&
                !ir_is_vector(LLVMTypeOf(phi))) {
                list_add(&phis, phi);
                list_add(&chains, steps);
            }
        }
    }
    for (unsigned i = 0; i < phis.count; i++)
        split_induction(cfg_block_of(shapes->cfg, phis.items[i])->loop, phis.items[i],
                        chains.items[i]);
    if (phis.count)
        kernel_note(shapes->kernel, WEFT_OPT_SPLIT_INDUCTIONS);
    return phis.count;
}

static bool is_shared(const struct live_values *live, LLVMValueRef value)
{
    return live->kernel->flow != FLOW_APART && shape_is_uniform(shapes_of(live->shapes, value));
}

static bool is_cheap(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (ir_is_division(value) && !LLVMIsAConstant(LLVMGetOperand(value, 1)))
        return false;
    return ir_is_arithmetic(value) && ir_opcode(value) != LLVMFreeze &&
           (ir_is_integer(type) || ir_is_pointer(type));
}

// Whether the value can be rebuilt from parameters and shared values. Adds those to `inputs`.
static bool can_recompute(const struct live_values *live, LLVMValueRef value, struct list *inputs,
                          unsigned *budget)
{
    if (!is_cheap(value) || !*budget)
        return false;
    --*budget;
    for (unsigned i = 0; i < ir_operand_count(value); i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (!LLVMIsAInstruction(operand))
            continue;
        if (is_shared(live, operand))
            list_add(inputs, operand);
        else if (!can_recompute(live, operand, inputs, budget))
            return false;
    }
    return true;
}

// A truth value is kept as a word, so that its vector is a mask.
static LLVMTypeRef stored_type(LLVMTypeRef type)
{
    if (ir_element_type(type) != ir.i1)
        return type;
    return ir_is_vector(type) ? LLVMVectorType(ir.i32, LLVMGetVectorSize(type)) : ir.i32;
}

static uint64_t stored_size(LLVMValueRef value)
{
    return ir_size(stored_type(LLVMTypeOf(value)));
}

static unsigned stored_alignment(LLVMTypeRef type)
{
    unsigned alignment = LLVMABIAlignmentOfType(ir.layout, stored_type(type));
    return alignment < 8 ? alignment : 8;
}

static struct live_value *classify(struct live_values *live, LLVMValueRef value,
                                   struct list *inputs)
{
    struct kernel *kernel = live->kernel;
    struct live_value *entry = SCRATCH_NEW(struct live_value, 1);
    unsigned budget = RECOMPUTE_BUDGET;
    bool shared = is_shared(live, value);
    entry->value = value;
    // A shared value is recomputed only from parameters, which keeps it known to later passes.
    if (can_recompute(live, value, inputs, &budget) &&
        (!shared || shapes_of(live->shapes, value)->is_early))
        return entry;
    inputs->count = 0;
    entry->kind = shared ? LIVE_SHARED : LIVE_KEPT;
    if (shared)
        entry->offset = kernel_reserve(kernel, &kernel->state_bytes, stored_size(value),
                                       stored_alignment(LLVMTypeOf(value)));
    else
        list_add(&live->kept, entry);
    return entry;
}

struct search {
    struct live_values *live;
    struct map inputs; // of each live value
    struct map needs;  // for each input, the barriers at which something is rebuilt from it
};

static struct list *list_for(struct map *lists, const void *key)
{
    if (!map_get(lists, key))
        map_put(lists, key, SCRATCH_NEW(struct list, 1));
    return map_get(lists, key);
}

static void note_live(void *context, LLVMValueRef value, struct cfg_block *block)
{
    struct search *search = context;
    struct live_values *live = search->live;
    if (!live_values_is_barrier(block->block))
        return;
    struct list *inputs = list_for(&search->inputs, value);
    if (!map_get(&live->by_value, value))
        map_put(&live->by_value, value, classify(live, value, inputs));
    struct live_value *entry = map_get(&live->by_value, value);
    list_add(&live->at_barrier[block->index], entry);
    list_add(&entry->barriers, block);
    LIST_EACH (LLVMValueRef, input, *inputs)
        list_add(list_for(&search->needs, input), block);
}

// Room for kept values that are never live at the same barrier.
struct slot {
    uint64_t offset;
    struct map barriers;
};

static bool take_slot(struct live_value *entry, struct slot *slot)
{
    LIST_EACH (const struct cfg_block *, barrier, entry->barriers)
        if (map_get(&slot->barriers, barrier))
            return false;
    LIST_EACH (const struct cfg_block *, barrier, entry->barriers)
        map_mark(&slot->barriers, barrier);
    entry->offset = slot->offset;
    return true;
}

// Values that phis connect share a slot where they can, so that passing through moves nothing.
static void place_kept(struct live_values *live)
{
    struct kernel *kernel = live->kernel;
    struct map placed = {0};
    LIST_EACH (struct live_value *, first, live->kept) {
        if (map_get(&placed, first))
            continue;
        struct slot slot = {.offset = kernel_reserve(kernel, &kernel->kept_bytes,
                                                     stored_size(first->value),
                                                     stored_alignment(LLVMTypeOf(first->value)))};
        struct list web = {0};
        struct map seen = {0};
        list_add(&web, first->value);
        LIST_EACH (LLVMValueRef, value, web) {
            if (!LLVMIsAInstruction(value) || !map_mark(&seen, value))
                continue;
            struct live_value *entry = map_get(&live->by_value, value);
            if (entry && entry->kind == LIVE_KEPT && !map_get(&placed, entry) &&
                take_slot(entry, &slot))
                map_mark(&placed, entry);
            for (unsigned i = 0; LLVMIsAPHINode(value) && i < LLVMCountIncoming(value); i++)
                list_add(&web, LLVMGetIncomingValue(value, i));
            for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
                if (LLVMIsAPHINode(LLVMGetUser(use)))
                    list_add(&web, LLVMGetUser(use));
        }
    }
}

struct live_values *live_values_find(struct kernel *kernel, const struct shapes *shapes)
{
    const struct cfg *cfg = shapes->cfg;
    struct live_values *live = SCRATCH_NEW(struct live_values, 1);
    *live = (struct live_values){.kernel = kernel,
                                 .shapes = shapes,
                                 .at_barrier = SCRATCH_NEW(struct list, cfg->blocks.count)};
    struct search search = {.live = live};
    struct cfg_liveness liveness = cfg_liveness(cfg, note_live, &search);
    // Backwards, so that a value's turn comes after all that are rebuilt from it.
    for (unsigned i = cfg->blocks.count; i-- > 0;) {
        const struct cfg_block *block = cfg->blocks.items[i];
        for (LLVMValueRef value = LLVMGetLastInstruction(block->block); value;
             value = LLVMGetPreviousInstruction(value)) {
            cfg_live_ranges(&liveness, value);
            const struct list *barriers = map_get(&search.needs, value);
            for (unsigned j = 0; barriers && j < barriers->count; j++)
                cfg_live_into(&liveness, value, barriers->items[j]);
        }
    }
    place_kept(live);
    return live;
}

bool live_values_hide_parameter(const struct live_values *live, LLVMValueRef parameter)
{
    struct pointer_uses uses = pointers_uses(parameter);
    LIST_EACH (LLVMValueRef, pointer, uses.pointers) {
        const struct live_value *entry = map_get(&live->by_value, pointer);
        if (entry && entry->kind != LIVE_RECOMPUTED)
            return true;
    }
    return uses.is_captured;
}

static LLVMValueRef slot_address(const struct live_values *live, const struct live_value *entry,
                                 enum kernel_parameter state)
{
    if (entry->kind == LIVE_SHARED)
        return build_advance_constant(kernel_parameter(live->kernel, state),
                                      (int64_t)entry->offset);
    return kernel_kept_address(live->kernel, entry->offset, stored_size(entry->value));
}

static LLVMValueRef recompute(const struct live_values *live, LLVMValueRef value,
                              struct map *restored)
{
    LLVMValueRef operands[ir_operand_count(value)];
    for (unsigned i = 0; i < ir_operand_count(value); i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        // A varying operand may cross some other barrier in a slot, but not this one.
        bool is_part =
            LLVMIsAInstruction(operand) && !is_shared(live, operand) && !map_get(restored, operand);
        if (is_part)
            map_put(restored, operand, recompute(live, operand, restored));
        operands[i] = live_values_restore(live, operand, restored);
    }
    return build_copy(value, operands);
}

LLVMValueRef live_values_restore(const struct live_values *live, LLVMValueRef value,
                                 struct map *restored)
{
    LLVMValueRef result = map_get(restored, value);
    if (result || !LLVMIsAInstruction(value))
        return result ? result : value;
    const struct live_value *entry = map_get(&live->by_value, value);
    LLVMTypeRef type = LLVMTypeOf(value);
    if (entry->kind == LIVE_RECOMPUTED) {
        result = recompute(live, value, restored);
    } else {
        result = build_load(stored_type(type), slot_address(live, entry, PARAMETER_STATE_IN),
                            stored_alignment(type));
        if (stored_type(type) != type)
            result = build_compare_constant(LLVMIntSLT, result, 0);
    }
    map_put(restored, value, result);
    return result;
}

void live_values_save(const struct live_values *live, const struct live_value *entry,
                      LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (entry->kind == LIVE_RECOMPUTED)
        return;
    if (stored_type(type) != type)
        value = build_resize(value, stored_type(type), true);
    build_store(value, slot_address(live, entry, PARAMETER_STATE_OUT), stored_alignment(type));
}
