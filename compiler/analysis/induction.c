#include "compiler/analysis/induction.h"

static bool is_invariant(const void *context, LLVMValueRef value)
{
    const struct induction_scope *scope = context;
    return cfg_is_invariant(scope->cfg, scope->loop, value);
}

struct affine_rules induction_rules(const struct induction_scope *scope,
                                    enum affine_wrapping wrapping)
{
    return (struct affine_rules){wrapping, is_invariant, scope, true};
}

static bool is_carried(const struct cfg_loop *loop, LLVMValueRef value)
{
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop->header->block;
}

// Adds what each iteration adds to a term that the loop changes.
static bool add_step(const struct induction_scope *scope, const struct affine_term *term,
                     struct affine *step)
{
    struct affine_rules rules = induction_rules(scope, AFFINE_LOW_32);
    LLVMValueRef phi = term->value;
    struct affine next;
    if (!is_carried(scope->loop, phi) || ir_bits(LLVMTypeOf(phi)) < 32 ||
        !affine_of(ir_incoming(phi, scope->loop->latch->block), &rules, &next))
        return false;
    uint64_t scale = (uint64_t)term->scale, constant = (uint64_t)next.constant * scale;
    if (!term->factors)
        step->constant = (int64_t)((uint64_t)step->constant + constant);
    else if (step->count < AFFINE_MAX_TERMS)
        step->terms[step->count++] =
            (struct affine_term){LLVMConstInt(ir.i64, constant, false), 1, term->factors, false};
    else
        return false;
    bool has_itself = false;
    for (unsigned i = 0; i < next.count; i++) {
        struct affine_term added = next.terms[i];
        if (added.value == phi && added.scale == 1 && !added.factors) {
            has_itself = true;
            continue;
        }
        if (!is_invariant(scope, added.value) || (added.factors && term->factors) ||
            step->count == AFFINE_MAX_TERMS)
            return false;
        added.scale = (int64_t)((uint64_t)added.scale * scale);
        added.factors = added.factors ? added.factors : term->factors;
        step->terms[step->count++] = added;
    }
    return has_itself;
}

bool induction_step(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef value,
                    struct affine *step)
{
    struct induction_scope scope = {cfg, loop};
    struct affine_rules rules = induction_rules(&scope, AFFINE_LOW_32);
    struct affine form;
    step->constant = step->count = 0;
    if (!affine_of(value, &rules, &form))
        return false;
    for (unsigned i = 0; i < form.count; i++)
        if (!is_invariant(&scope, form.terms[i].value) && !add_step(&scope, &form.terms[i], step))
            return false;
    return true;
}

bool induction_constant_step(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef value,
                             int64_t *step)
{
    struct affine form;
    if (!induction_step(cfg, loop, value, &form) || form.count)
        return false;
    *step = form.constant;
    return true;
}

LLVMValueRef induction_increment(const struct cfg *cfg, const struct cfg_loop *loop,
                                 LLVMValueRef phi)
{
    LLVMValueRef next = is_carried(loop, phi) ? ir_incoming(phi, loop->latch->block) : NULL;
    if (!next || ir_opcode(next) != LLVMAdd)
        return NULL;
    unsigned side = LLVMGetOperand(next, 1) == phi;
    LLVMValueRef increment = LLVMGetOperand(next, !side);
    return LLVMGetOperand(next, side) == phi && cfg_is_invariant(cfg, loop, increment) ? increment
                                                                                       : NULL;
}

static bool leaves_only_from_latch(const struct cfg_loop *loop)
{
    if (loop->exits.count != 1 || loop->latch->successors.count != 2)
        return false;
    const struct cfg_block *exit = loop->exits.items[0];
    return exit->predecessors.count == 1 && exit->predecessors.items[0] == loop->latch;
}

bool induction_count_any_step(const struct cfg *cfg, const struct cfg_loop *loop,
                              struct induction_count *count)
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
    *count = (struct induction_count){.counter = LLVMGetOperand(next, carried),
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

bool induction_count(const struct cfg *cfg, const struct cfg_loop *loop,
                     struct induction_count *count)
{
    return induction_count_any_step(cfg, loop, count) && count->step;
}
