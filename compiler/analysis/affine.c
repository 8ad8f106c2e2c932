#include "compiler/analysis/affine.h"

enum { MAX_DEPTH = 10 };

static int64_t product(int64_t left, int64_t right)
{
    return (int64_t)((uint64_t)left * (uint64_t)right);
}

static int64_t sum(int64_t left, int64_t right)
{
    return (int64_t)((uint64_t)left + (uint64_t)right);
}

static bool add_leaf(struct linear *linear, LLVMValueRef value, int64_t scale)
{
    unsigned i = 0;
    while (i < linear->count && linear->terms[i].index != value)
        i++;
    if (i == LINEAR_MAX_TERMS)
        return false;
    if (i == linear->count)
        linear->terms[linear->count++] = (struct ir_term){value, 0};
    linear->terms[i].scale = sum(linear->terms[i].scale, scale);
    return true;
}

static bool add(struct linear *linear, LLVMValueRef value, int64_t scale, unsigned depth)
{
    int64_t constant;
    if (ir_constant(value, &constant)) {
        linear->constant = sum(linear->constant, product(constant, scale));
        return true;
    }
    LLVMOpcode opcode = depth < MAX_DEPTH ? ir_opcode(value) : 0;
    LLVMValueRef first = opcode && ir_operand_count(value) ? LLVMGetOperand(value, 0) : NULL;
    if (!first || ir_is_vector(LLVMTypeOf(value)) || opcode == LLVMPHI)
        return add_leaf(linear, value, scale);
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
        return add(linear, first, scale, depth + 1) &&
               add(linear, LLVMGetOperand(value, 1), product(scale, opcode == LLVMAdd ? 1 : -1),
                   depth + 1);
    case LLVMMul:
    case LLVMShl:
        if (!ir_constant(LLVMGetOperand(value, 1), &constant))
            break;
        constant = opcode == LLVMMul ? constant : (int64_t)((uint64_t)1 << (constant & 63));
        return add(linear, first, product(scale, constant), depth + 1);
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
    case LLVMAddrSpaceCast:
        if (ir_bits(LLVMTypeOf(first)) < 32 || ir_bits(LLVMTypeOf(value)) < 32)
            break;
        return add(linear, first, scale, depth + 1);
    case LLVMGetElementPtr: {
        struct ir_offsets offsets = ir_gep_offsets(value);
        linear->constant = sum(linear->constant, product(offsets.offset, scale));
        for (unsigned i = 0; i < offsets.count; i++)
            if (!add(linear, offsets.terms[i].index, product(scale, offsets.terms[i].scale),
                     depth + 1))
                return false;
        return add(linear, first, scale, depth + 1);
    }
    default:
        break;
    }
    return add_leaf(linear, value, scale);
}

bool linear_of(LLVMValueRef value, struct linear *linear)
{
    linear->constant = linear->count = 0;
    return add(linear, value, 1, 0);
}

bool linear_same_terms(const struct linear *left, const struct linear *right)
{
    unsigned matches = 0;
    for (unsigned i = 0; left->count == right->count && i < left->count; i++)
        for (unsigned j = 0; j < right->count; j++)
            matches += left->terms[i].index == right->terms[j].index &&
                       left->terms[i].scale == right->terms[j].scale;
    return matches == left->count && matches == right->count;
}

static bool is_carried(const struct cfg_loop *loop, LLVMValueRef value)
{
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop->header->block;
}

static bool counter_step(const struct cfg_loop *loop, LLVMValueRef phi, int64_t *step)
{
    struct linear next;
    if (!is_carried(loop, phi) || ir_bits(LLVMTypeOf(phi)) < 32 ||
        !linear_of(ir_incoming(phi, loop->latch->block), &next))
        return false;
    *step = next.constant;
    return next.count == 1 && next.terms[0].index == phi && next.terms[0].scale == 1;
}

bool linear_step(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef value,
                 int64_t *step)
{
    struct linear linear;
    if (!linear_of(value, &linear))
        return false;
    *step = 0;
    for (unsigned i = 0; i < linear.count; i++) {
        int64_t own = 0;
        if (!cfg_is_invariant(cfg, loop, linear.terms[i].index) &&
            !counter_step(loop, linear.terms[i].index, &own))
            return false;
        *step = sum(*step, product(own, linear.terms[i].scale));
    }
    return true;
}

static bool leaves_only_from_latch(const struct cfg_loop *loop)
{
    if (loop->exits.count != 1 || loop->latch->successors.count != 2)
        return false;
    const struct cfg_block *exit = loop->exits.items[0];
    return exit->predecessors.count == 1 && exit->predecessors.items[0] == loop->latch;
}

bool linear_count_any_step(const struct cfg *cfg, const struct cfg_loop *loop,
                           struct linear_count *count)
{
    if (!leaves_only_from_latch(loop))
        return false;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->latch->block);
    LLVMValueRef test = LLVMGetCondition(branch);
    if (ir_opcode(test) != LLVMICmp || !ir_is_integer(LLVMTypeOf(LLVMGetOperand(test, 0))))
        return false;
    unsigned side = cfg_is_invariant(cfg, loop, LLVMGetOperand(test, 0));
    LLVMValueRef tested = LLVMGetOperand(test, side), next = tested;
    if (is_carried(loop, tested))
        next = ir_incoming(tested, loop->latch->block);
    if (ir_opcode(next) != LLVMAdd)
        return false;
    unsigned carried = is_carried(loop, LLVMGetOperand(next, 1));
    *count = (struct linear_count){.counter = LLVMGetOperand(next, carried),
                                   .increment = LLVMGetOperand(next, !carried),
                                   .bound = LLVMGetOperand(test, !side)};
    if (!is_carried(loop, count->counter) ||
        ir_incoming(count->counter, loop->latch->block) != next ||
        (tested != next && tested != count->counter) || ir_bits(LLVMTypeOf(next)) < 32 ||
        !cfg_is_invariant(cfg, loop, count->increment) ||
        !cfg_is_invariant(cfg, loop, count->bound) ||
        (ir_constant(count->increment, &count->step) && count->step <= 0))
        return false;
    struct ir_order order =
        ir_order_of(test, side, LLVMGetSuccessor(branch, 0) == loop->header->block);
    count->is_signed = order.is_signed;
    count->bias = (tested == next ? 0 : -count->step) - (order.relation == IR_AT_MOST);
    return order.relation == IR_BELOW || order.relation == IR_AT_MOST ||
           order.relation == IR_UNEQUAL;
}

bool linear_count(const struct cfg *cfg, const struct cfg_loop *loop, struct linear_count *count)
{
    return linear_count_any_step(cfg, loop, count) && count->step;
}
