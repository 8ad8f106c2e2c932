#include "compiler/passes/checks/footprint_loops.h"

#include "compiler/analysis/affine.h"

enum { MAX_DEPTH = 6, MAX_ALTERNATIVES = 8, EXPONENT_DEPTH = 3 };

struct scope {
    struct describer *describer;
    const struct cfg_loop *loop;
};

// Nothing has been hoisted yet, so `get_local_size(0)` is still asked for in every iteration.
static bool is_fixed_within(const struct scope *scope, LLVMValueRef value, unsigned depth)
{
    if (cfg_is_invariant(scope->describer->cfg, scope->loop, value) ||
        describe_is_input(scope->describer->kernel, value))
        return true;
    if (!depth || !ir_is_arithmetic(value))
        return false;
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        if (!is_fixed_within(scope, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

static bool is_fixed(const void *scope, LLVMValueRef value)
{
    return is_fixed_within(scope, value, MAX_DEPTH);
}

static LLVMValueRef next_value(const struct scope *scope, LLVMValueRef phi)
{
    return ir_incoming(phi, scope->loop->latch->block);
}

// `int i; i += get_local_size(0)` widens the counter, adds, and narrows it again.
static bool is_itself(LLVMValueRef term, LLVMValueRef phi)
{
    LLVMOpcode opcode = ir_opcode(term);
    return term == phi ||
           ((opcode == LLVMSExt || opcode == LLVMZExt) && LLVMGetOperand(term, 0) == phi);
}

// Whether each iteration adds the same to a phi. If so, leaves that as `increment`.
static bool counts(const struct scope *scope, LLVMValueRef phi, struct affine *increment)
{
    if (!affine_of(next_value(scope, phi),
                   &(struct affine_rules){AFFINE_EXACT, is_fixed, scope, false}, increment))
        return false;
    unsigned kept = 0, count = increment->count;
    for (unsigned i = 0; i < count; i++) {
        struct affine_term term = increment->terms[i];
        if (is_fixed(scope, term.value) && !ir_is_pointer(LLVMTypeOf(term.value)))
            increment->terms[kept++] = term;
        else if (!is_itself(term.value, phi) || term.scale != 1)
            return false;
    }
    increment->count = kept;
    return kept + 1 == count;
}

static void describe_counter(const struct scope *scope, LLVMValueRef phi,
                             const struct affine *increment, uint16_t trips)
{
    struct describer *describer = scope->describer;
    unsigned bits = ir_bits(LLVMTypeOf(phi));
    uint16_t sum = describe_constant(describer, increment->constant);
    for (unsigned i = 0; i < increment->count; i++) {
        uint16_t term = describe_true_value(describer, increment->terms[i].value, true);
        term = describe_binary(describer, WEFT_STEP_MULTIPLY, term,
                               describe_constant(describer, increment->terms[i].scale), bits);
        sum = describe_binary(describer, WEFT_STEP_ADD, sum, term, bits);
    }
    uint16_t first = describe_value(describer, cfg_initial_value(scope->loop, phi));
    uint16_t progress = describe_binary(describer, WEFT_STEP_MULTIPLY, sum, trips, bits);
    describe_as(describer, phi, describe_binary(describer, WEFT_STEP_ADD, first, progress, bits));
}

// Whether the loop ends only at tests that each iteration makes once.
static bool has_plain_exits(const struct cfg_loop *loop)
{
    LIST_EACH (const struct cfg_block *, exit, loop->exits)
        LIST_EACH (const struct cfg_block *, block, exit->predecessors)
            if (cfg_loop_has(loop, block) && (block->loop != loop || block->successors.count != 2 ||
                                              !cfg_dominates(block, loop->latch)))
                return false;
    return true;
}

// Assumes the tests that an iteration has passed if there is another after it. Returns whether they
// are enough for that. `i != n` is not, since it holds again past the end.
static bool assume_repetition(const struct scope *scope)
{
    bool is_enough = has_plain_exits(scope->loop);
    struct list tests = {0};
    for (const struct cfg_block *block = scope->loop->latch; cfg_loop_has(scope->loop, block);
         block = block->dominator)
        if (block->successors.count == 2)
            list_add(&tests, (void *)block);
    for (unsigned i = tests.count; i-- > 0;) {
        const struct cfg_block *block = tests.items[i], *const *sides =
                                                            (const void *)block->successors.items;
        struct list assumptions = {0};
        if (cfg_loop_has(scope->loop, sides[0]) != cfg_loop_has(scope->loop, sides[1]))
            is_enough &= describe_edge(scope->describer, block,
                                       sides[cfg_loop_has(scope->loop, sides[1])], &assumptions);
        LIST_EACH (const struct weft_step *, step, assumptions)
            is_enough &= step->detail != WEFT_UNEQUAL;
        describe_assumptions(scope->describer, &assumptions);
    }
    return is_enough;
}

// A variable that only trades places with others, as in double buffering, has one of their first
// values.
static bool describe_exchange(const struct scope *scope, LLVMValueRef phi)
{
    struct list values = {0};
    list_add(&values, phi);
    LIST_EACH (LLVMValueRef, value, values) {
        if (is_fixed(scope, value))
            continue;
        if (!LLVMIsAPHINode(value) || values.count > MAX_ALTERNATIVES)
            return false;
        for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
            if (!list_has(&values, LLVMGetIncomingValue(value, i)))
                list_add(&values, LLVMGetIncomingValue(value, i));
    }
    struct describer *describer = scope->describer;
    int arm = -1;
    LIST_EACH (LLVMValueRef, value, values)
        if (is_fixed(scope, value)) {
            uint16_t described = describe_value(describer, value);
            arm = describe_binary(describer, WEFT_STEP_ARM,
                                  arm < 0 ? (int)describer->program->count : arm, described, 0);
        }
    describe_as(describer, phi,
                describe_binary(describer, WEFT_STEP_CHOICE, arm, 0, ir_bits(LLVMTypeOf(phi))));
    return true;
}

// A wrong answer only fails the proof.
static enum weft_motion motion_of(LLVMValueRef next, LLVMValueRef phi, unsigned depth)
{
    switch (depth ? ir_opcode(next) : 0) {
    case LLVMLShr:
    case LLVMAShr:
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMSub:
        return WEFT_FALLS_TO_ZERO;
    case LLVMAnd:
    case LLVMURem:
    case LLVMSRem:
        return WEFT_WANDERS;
    case LLVMTrunc:
    case LLVMSelect:
    case LLVMPHI: {
        LLVMValueRef last = LLVMGetOperand(next, ir_operand_count(next) - 1);
        bool has_other = last == phi && ir_operand_count(next) > 1;
        return motion_of(has_other ? LLVMGetOperand(next, ir_operand_count(next) - 2) : last, phi,
                         depth - 1);
    }
    default:
        return WEFT_RISES;
    }
}

static void describe_variable(const struct scope *scope, LLVMValueRef phi)
{
    struct describer *describer = scope->describer;
    unsigned bits = ir_bits(LLVMTypeOf(phi));
    LLVMValueRef next = next_value(scope, phi);
    uint16_t first = describe_true_value(describer, cfg_initial_value(scope->loop, phi), true);
    uint16_t variable =
        describe_step(describer, (struct weft_step){WEFT_STEP_VARIABLE, bits, first,
                                                    .detail = motion_of(next, phi, MAX_DEPTH)});
    describe_as(describer, phi, variable);
    struct describer_scope trial = describe_scope(describer);
    assume_repetition(scope);
    describe_binary(describer, WEFT_STEP_END_VARIABLE, variable, describe_value(describer, next),
                    bits);
    describe_end_scope(describer, trial, (struct weft_step){WEFT_STEP_FORGET, .left = trial.mark});
}

// Whether it is the count of a shift, as in `1 << stage`.
static bool is_exponent(LLVMValueRef value, unsigned depth)
{
    struct list users = ir_users(value);
    LIST_EACH (LLVMValueRef, user, users) {
        LLVMOpcode opcode = ir_opcode(user);
        if (((opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr) &&
             LLVMGetOperand(user, 1) == value) ||
            (depth &&
             (LLVMIsACastInst(user) || opcode == LLVMAdd || opcode == LLVMSub ||
              opcode == LLVMAnd) &&
             is_exponent(user, depth - 1)))
            return true;
    }
    return false;
}

// What has been said of the phis so far stays true of every iteration, so this only sharpens it.
static uint16_t describe_iterations(const struct scope *scope, const struct list *phis,
                                    const struct list *others)
{
    struct describer *describer = scope->describer;
    uint16_t unroll = describe_binary(describer, WEFT_STEP_UNROLL, 0, 0, 0);
    uint16_t *states = SCRATCH_NEW(uint16_t, phis->count);
    for (unsigned i = 0; i < phis->count; i++) {
        LLVMValueRef phi = phis->items[i];
        struct weft_step step = {WEFT_STEP_STATE, ir_bits(LLVMTypeOf(phi)),
                                 .detail = !list_has(others, phi)};
        step.left = describe_value(describer, cfg_initial_value(scope->loop, phi));
        step.right = describe_value(describer, phi);
        states[i] = describe_step(describer, step);
        describe_as(describer, phi, states[i]);
    }
    struct describer_scope trial = describe_scope(describer);
    assume_repetition(scope);
    for (unsigned i = 0; i < phis->count; i++)
        describe_binary(describer, WEFT_STEP_NEXT, states[i],
                        describe_true_value(describer, next_value(scope, phis->items[i]), true), 0);
    describe_end_scope(describer, trial, (struct weft_step){WEFT_STEP_REPEAT, .left = trial.mark});
    return unroll;
}

uint16_t describe_loop(struct describer *describer, const struct cfg_loop *loop)
{
    struct scope scope = {describer, loop};
    struct list phis = {0}, others = {0};
    int trips = -1;
    bool has_exponent = false;
    EACH_PHI (phi, loop->header->block) {
        LLVMTypeRef type = LLVMTypeOf(phi);
        struct affine increment;
        if (!map_get(&describer->relevant, phi) ||
            !(ir_is_pointer(type) || (ir_is_integer(type) && ir_bits(type) <= 64)))
            continue;
        list_add(&phis, phi);
        has_exponent |= is_exponent(phi, EXPONENT_DEPTH);
        if (!counts(&scope, phi, &increment)) {
            list_add(&others, phi);
            continue;
        }
        trips = trips < 0 ? describe_binary(describer, WEFT_STEP_TRIPS, 0, 0, 64) : trips;
        describe_counter(&scope, phi, &increment, trips);
    }
    if (trips >= 0) {
        struct describer_scope trial = describe_scope(describer);
        if (!assume_repetition(&scope) && describer->kernel->variant->checks)
            describe_doubt(describer);
        describe_end_scope(describer, trial,
                           (struct weft_step){WEFT_STEP_END_TRIPS, 64, trips, trial.mark, 0, 0});
    }
    LIST_EACH (LLVMValueRef, phi, others)
        if (!describe_exchange(&scope, phi))
            describe_variable(&scope, phi);
    return others.count || has_exponent ? describe_iterations(&scope, &phis, &others) : 0;
}
