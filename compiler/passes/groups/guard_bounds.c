// A region qualifies if all work-items reach the same barriers, and each of its effects, apart from
// writing the group's state, is under a test that bounds the position by a value that the group
// shares and that can be computed before the region starts. The tests stay in the code.
//
//     for (lid = 0; lid < 256; lid++) if (lid < s) a[lid] += a[lid + s];
//     // becomes
//     for (lid = 0; lid < min(s, 256); lid++) if (lid < s) a[lid] += a[lid + s];
#include "compiler/passes/groups/guard_bounds.h"

#include "compiler/analysis/uniformity.h"
#include "compiler/ir/build.h"
#include "compiler/vectorise/speculation_tests.h"

// A bound that changes from one pass to the next is usually a tree's, and mostly small.
enum { EXPECTED_BOUND = 16, MAX_DEPTH = 4 };

struct limit {
    LLVMValueRef value;
    bool is_signed, is_inclusive;
};

static bool is_position(LLVMValueRef value, LLVMValueRef position)
{
    while (ir_opcode(value) == LLVMZExt || ir_opcode(value) == LLVMSExt)
        value = LLVMGetOperand(value, 0);
    return value == position;
}

static struct limit *compared_limit(const struct shapes *shapes, LLVMValueRef comparison,
                                    bool holds, LLVMValueRef position)
{
    unsigned side = is_position(LLVMGetOperand(comparison, 1), position);
    LLVMValueRef other = LLVMGetOperand(comparison, !side);
    const struct shape *shape = shapes_of(shapes, other);
    if (!is_position(LLVMGetOperand(comparison, side), position) || !shape->is_early ||
        !shape_is_uniform(shape))
        return NULL;
    struct ir_order order = ir_order_of(comparison, side, holds);
    if (order.relation != IR_BELOW && order.relation != IR_AT_MOST && order.relation != IR_EQUAL)
        return NULL;
    struct limit *limit = SCRATCH_NEW(struct limit, 1);
    *limit = (struct limit){other, order.is_signed, order.relation != IR_BELOW};
    return limit;
}

// A limit on the position that follows from `condition == holds`.
static struct limit *implied_limit(const struct shapes *shapes, LLVMValueRef condition, bool holds,
                                   LLVMValueRef position, unsigned depth)
{
    LLVMOpcode opcode = depth < MAX_DEPTH ? ir_opcode(condition) : 0;
    if (opcode == LLVMICmp)
        return compared_limit(shapes, condition, holds, position);
    LLVMValueRef terms[2];
    if (!opcode || !ir_logical_terms(condition, holds, terms))
        return NULL;
    struct limit *limit = implied_limit(shapes, terms[0], holds, position, depth + 1);
    return limit ? limit : implied_limit(shapes, terms[1], holds, position, depth + 1);
}

static struct limit *block_limit(const struct shapes *shapes, const struct cfg_block *block,
                                 LLVMValueRef position)
{
    for (; block->dominator; block = block->dominator) {
        if (block->predecessors.count != 1 || block->dominator->successors.count != 2)
            continue;
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->dominator->block);
        struct limit *limit =
            implied_limit(shapes, LLVMGetCondition(branch),
                          LLVMGetSuccessor(branch, 0) == block->block, position, 0);
        if (limit)
            return limit;
    }
    return NULL;
}

// A work-item that waits holds its group at the next barrier, though it writes nothing.
static bool may_poll(const struct kernel *kernel, LLVMValueRef instruction)
{
    return kernel->facts.may_wait && LLVMIsALoadInst(instruction) &&
           (LLVMGetVolatile(instruction) || ir_is_atomic(instruction));
}

// Any one work-item can write the group's state.
static bool has_item_effects(const struct kernel *kernel, const struct cfg *cfg,
                             const struct cfg_block *block)
{
    LLVMValueRef state = LLVMGetParam(cfg->function, PARAMETER_STATE_OUT);
    EACH_INSTRUCTION (instruction, block->block)
        if ((ir_has_effects(instruction) || may_poll(kernel, instruction)) &&
            !(ir_address(instruction) && ir_pointer_root(ir_address(instruction)) == state))
            return true;
    return block->loop && !block->loop->exits.count;
}

static unsigned expected_bound(const struct list *limits)
{
    int64_t bound = 1;
    LIST_EACH (const struct limit *, limit, *limits) {
        int64_t value = EXPECTED_BOUND - limit->is_inclusive;
        ir_constant(limit->value, &value);
        if (value < 0 || value > INT16_MAX)
            return 0;
        bound = value + limit->is_inclusive > bound ? value + limit->is_inclusive : bound;
    }
    return (unsigned)bound;
}

struct guard_bounds guard_bounds_find(const struct kernel *kernel, const struct cfg *cfg)
{
    struct guard_bounds guards = {0};
    if (!kernel->facts.optimise || kernel->flow != FLOW_TOGETHER || kernel_is_scalar(kernel) ||
        !kernel_assumes(kernel, WEFT_ASSUME_SMALL) || !kernel_may(kernel, WEFT_OPT_GUARD_BOUNDS))
        return guards;
    const struct shapes *shapes = uniformity_of_group(kernel, cfg, (struct map){0});
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef position = LLVMGetParam(cfg->function, PARAMETER_POSITION + d);
        guards.is_bounded[d] = true;
        LIST_EACH (const struct cfg_block *, block, cfg->blocks) {
            if (!guards.is_bounded[d] || !has_item_effects(kernel, cfg, block))
                continue;
            struct limit *limit = block_limit(shapes, block, position);
            guards.is_bounded[d] = limit;
            if (limit)
                list_add(&guards.limits[d], limit);
        }
        if (guards.is_bounded[d] && !kernel->facts.merged[d])
            guards.expected[d] = expected_bound(&guards.limits[d]);
    }
    return guards;
}

LLVMValueRef guard_bounds_build_bound(const struct guard_bounds *guards, unsigned dimension,
                                      const LLVMValueRef *parameters)
{
    LLVMValueRef bound = build_i64(0);
    struct map built = {0};
    LIST_EACH (const struct limit *, limit, guards->limits[dimension]) {
        LLVMValueRef value = LLVMBuildFreeze(
            ir.builder, speculation_build_early(limit->value, parameters, &built), "");
        value =
            build_operation(limit->is_signed ? "llvm.smin" : "llvm.umin",
                            build_resize(value, ir.i64, limit->is_signed), build_i64(INT32_MAX));
        bound =
            build_operation("llvm.smax", bound, build_advance_constant(value, limit->is_inclusive));
    }
    return bound;
}
