#include "compiler/passes/races/forms.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"

static_assert((int)FORM_LOCAL_ID == ITEM_LOCAL_ID && (int)FORM_GLOBAL_ID == ITEM_GLOBAL_ID &&
                  (int)FORM_GROUP_ID == ITEM_GROUP_ID && (int)FORM_TRIP == ITEM_LOCAL_SIZE,
              "an id's variable is its query");

enum { MAX_DEPTH = 64 };
#define MODERATE (INT64_C(1) << 30) // a counter and its step that are below this cannot wrap

static char nothing; // in the maps, for a value that has no form or is not invariant

LLVMValueRef forms_build_query(int query)
{
    LLVMValueRef primitive = LLVMGetNamedFunction(ir.module, PRIMITIVE_ITEM);
    if (!primitive) {
        primitive =
            LLVMAddFunction(ir.module, PRIMITIVE_ITEM, LLVMFunctionType(ir.i64, &ir.i32, 1, false));
        ir_add_attribute(primitive, IR_FUNCTION, "memory", 0);
        ir_add_attribute(primitive, IR_FUNCTION, "nounwind", 0);
        ir_add_attribute(primitive, IR_FUNCTION, "willreturn", 0);
    }
    return build_call(primitive, (LLVMValueRef[]){build_i32(query)});
}

static int query_of(LLVMValueRef value)
{
    return ir_calls(value, PRIMITIVE_ITEM) ? (int)LLVMConstIntGetZExtValue(LLVMGetOperand(value, 0))
                                           : ITEM_QUERY_COUNT;
}

// ---- Invariants

static bool reads_argument(const struct kernel *kernel, LLVMValueRef load)
{
    LLVMValueRef address = ir_address(load);
    uint64_t end = ir_size(LLVMTypeOf(load));
    for (; ir_opcode(address) == LLVMGetElementPtr; address = LLVMGetOperand(address, 0)) {
        struct ir_offsets offsets = ir_gep_offsets(address);
        if (offsets.count || offsets.offset < 0)
            return false;
        end += (uint64_t)offsets.offset;
    }
    return address == LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK) &&
           end <= kernel->facts.argument_block_size;
}

// Whether it gives the same for the same operands, anywhere in any work-item of a launch.
static bool can_repeat(const struct kernel *kernel, LLVMValueRef instruction)
{
    int query = query_of(instruction);
    if (LLVMIsALoadInst(instruction))
        return reads_argument(kernel, instruction);
    if (query < ITEM_ENQUEUED_LOCAL_SIZE) // a last group may be smaller
        return query >= ITEM_LOCAL_SIZE && kernel_assumes(kernel, WEFT_ASSUME_UNIFORM_GROUPS);
    if (ir_is_division(instruction))
        return ir_is_safe_divisor(instruction, LLVMGetOperand(instruction, 1));
    return query <= ITEM_WORK_DIM ||
           (ir_is_arithmetic(instruction) && !ir_is_floating(LLVMTypeOf(instruction)));
}

// A copy of a value that is the same throughout a launch, or NULL.
static LLVMValueRef build_invariant(struct forms *forms, LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value))
        return LLVMIsUndef(value) ? NULL : value;
    void *copy = map_get(&forms->invariants, value);
    if (copy)
        return copy == &nothing ? NULL : copy;
    LLVMValueRef operands[ir_operand_count(value) + 1];
    bool is_invariant = depth < MAX_DEPTH && can_repeat(forms->kernel, value);
    for (unsigned i = 0; is_invariant && i < ir_operand_count(value); i++)
        is_invariant = (operands[i] = build_invariant(forms, LLVMGetOperand(value, i), depth + 1));
    copy = is_invariant ? build_speculative_copy(value, operands) : NULL;
    map_put(&forms->invariants, value, copy ?: &nothing);
    return copy;
}

// ---- Forms

static struct form *new_form(LLVMValueRef constant)
{
    struct form *form = SCRATCH_NEW(struct form, 1);
    form->constant = build_resize(constant, ir.i32, true);
    return form;
}

// left + right * factor
static const struct form *add_scaled(const struct form *left, const struct form *right,
                                     LLVMValueRef factor)
{
    if (!left || !right || right->root)
        return NULL;
    struct form *sum = SCRATCH_NEW(struct form, 1);
    *sum = *left;
    sum->constant = build_advance(left->constant, build_binary(LLVMMul, right->constant, factor));
    for (unsigned i = 0; i < FORM_VARIABLE_COUNT; i++) {
        if (!right->scales[i])
            continue;
        if (left->scales[i] && left->loops[i] != right->loops[i])
            return NULL;
        LLVMValueRef added = build_binary(LLVMMul, right->scales[i], factor);
        sum->scales[i] = left->scales[i] ? build_advance(left->scales[i], added) : added;
        sum->loops[i] = right->loops[i];
    }
    return sum;
}

static const struct form *find_form(struct forms *forms, LLVMValueRef value, unsigned depth);

static const struct form *product_form(struct forms *forms, LLVMValueRef product, unsigned depth)
{
    LLVMValueRef operands[] = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1)};
    int64_t shift;
    if (ir_opcode(product) == LLVMShl) {
        if (!ir_constant(operands[1], &shift) || (uint64_t)shift > 31)
            return NULL;
        operands[1] = build_i64(INT64_C(1) << shift);
    }
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef factor = build_invariant(forms, operands[side], 0);
        if (factor)
            return add_scaled(new_form(build_i32(0)), find_form(forms, operands[!side], depth),
                              build_resize(factor, ir.i32, true));
    }
    return NULL;
}

static const struct form *address_form(struct forms *forms, LLVMValueRef gep, unsigned depth)
{
    struct ir_offsets offsets = ir_gep_offsets(gep);
    const struct form *form = add_scaled(find_form(forms, LLVMGetOperand(gep, 0), depth),
                                         new_form(build_i64(offsets.offset)), build_i32(1));
    for (unsigned i = 0; form && i < offsets.count; i++)
        form = add_scaled(form, find_form(forms, offsets.terms[i].index, depth),
                          build_i32((int32_t)offsets.terms[i].scale));
    return form;
}

// The launch's invariant that each trip adds to a phi of a loop's header, or NULL.
static LLVMValueRef build_step(struct forms *forms, LLVMValueRef phi)
{
    const struct cfg_block *block = cfg_block_of(forms->cfg, phi);
    if (!cfg_is_header(block) || LLVMCountIncoming(phi) != 2)
        return NULL;
    LLVMValueRef next = ir_incoming(phi, block->loop->latch->block);
    // In `int i; i += get_local_size(0)` the sum is wider.
    bool is_widened = ir_opcode(next) == LLVMTrunc;
    next = is_widened ? LLVMGetOperand(next, 0) : next;
    for (unsigned side = 0; ir_opcode(next) == LLVMAdd && side < 2; side++) {
        LLVMValueRef carried = LLVMGetOperand(next, side);
        if (is_widened && (ir_opcode(carried) == LLVMSExt || ir_opcode(carried) == LLVMZExt))
            carried = LLVMGetOperand(carried, 0);
        if (carried == phi)
            return build_invariant(forms, LLVMGetOperand(next, !side), 0);
    }
    return NULL;
}

static LLVMValueRef initial_value(const struct cfg_loop *loop, LLVMValueRef phi)
{
    return LLVMGetIncomingValue(phi, LLVMGetIncomingBlock(phi, 0) == loop->latch->block);
}

static unsigned trip_variable(const struct cfg_loop *loop)
{
    return loop->parent ? trip_variable(loop->parent) + 1 : FORM_TRIP;
}

static const struct form *counter_form(struct forms *forms, LLVMValueRef phi, unsigned depth)
{
    LLVMValueRef step = build_step(forms, phi);
    const struct cfg_loop *loop = cfg_block_of(forms->cfg, phi)->loop;
    if (!step || trip_variable(loop) >= FORM_VARIABLE_COUNT)
        return NULL;
    struct form *trips = new_form(build_i32(0));
    trips->scales[trip_variable(loop)] = build_i32(1);
    trips->loops[trip_variable(loop)] = loop;
    return add_scaled(find_form(forms, initial_value(loop, phi), depth), trips,
                      build_resize(step, ir.i32, true));
}

static const struct form *operation_form(struct forms *forms, LLVMValueRef value, unsigned depth)
{
    switch (ir_operation(value)) {
    case LLVMAdd:
    case LLVMSub:
        return add_scaled(find_form(forms, LLVMGetOperand(value, 0), depth),
                          find_form(forms, LLVMGetOperand(value, 1), depth),
                          build_i32(ir_operation(value) == LLVMAdd ? 1 : -1));
    case LLVMMul:
    case LLVMShl:
        return product_form(forms, value, depth);
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
    case LLVMFreeze:
    case LLVMAddrSpaceCast:
        return find_form(forms, LLVMGetOperand(value, 0), depth);
    case LLVMGetElementPtr:
        return address_form(forms, value, depth);
    case LLVMPHI:
        return counter_form(forms, value, depth);
    default:
        return NULL;
    }
}

static const struct form *make_form(struct forms *forms, LLVMValueRef value, unsigned depth)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    struct form *form = new_form(build_i32(0));
    if (ir_is_pointer(type)) {
        form->root = value;
        return LLVMIsAArgument(value) || LLVMIsAGlobalVariable(value)
                   ? form
                   : operation_form(forms, value, depth);
    }
    if (!ir_is_integer(type) || ir_bits(type) < 32)
        return NULL;
    if (query_of(value) < FORM_TRIP) {
        form->scales[query_of(value)] = build_i32(1);
        return form;
    }
    LLVMValueRef invariant = build_invariant(forms, value, 0);
    return invariant ? new_form(invariant) : operation_form(forms, value, depth);
}

static const struct form *find_form(struct forms *forms, LLVMValueRef value, unsigned depth)
{
    const void *form = map_get(&forms->known, value);
    if (!form && depth < MAX_DEPTH) {
        form = make_form(forms, value, depth + 1);
        map_put(&forms->known, value, (void *)form ?: &nothing);
    }
    return form == &nothing ? NULL : form;
}

const struct form *forms_of(struct forms *forms, LLVMValueRef value)
{
    return find_form(forms, value, 0);
}

// ---- Limits

struct limiter {
    struct forms *forms;
    const struct cfg_block *block;
    LLVMValueRef *limits;
    const struct cfg_loop *loops[FORM_VARIABLE_COUNT]; // whose trips have those limits
};

// The true values of a form. They mean something only if they turn out to be moderate.
struct span {
    LLVMValueRef least, most; // i64
};

static bool build_span(const struct limiter *limiter, const struct form *form, struct span *span)
{
    if (!form)
        return false;
    span->least = span->most = build_resize(form->constant, ir.i64, true);
    for (unsigned i = 0; i < FORM_VARIABLE_COUNT; i++) {
        if (!form->scales[i])
            continue;
        if (!limiter->limits[i] || form->loops[i] != limiter->loops[i])
            return false;
        LLVMValueRef reach = build_binary(LLVMMul, build_resize(form->scales[i], ir.i64, true),
                                          build_advance_constant(limiter->limits[i], -1));
        LLVMValueRef low = build_operation("llvm.smax", reach, build_i64(-4 * MODERATE));
        LLVMValueRef high = build_operation("llvm.smin", reach, build_i64(4 * MODERATE));
        span->least = build_advance(span->least, build_operation("llvm.smin", low, build_i64(0)));
        span->most = build_advance(span->most, build_operation("llvm.smax", high, build_i64(0)));
    }
    return true;
}

static LLVMValueRef build_is_moderate(struct span span)
{
    return build_both(build_compare_constant(LLVMIntSGE, span.least, 0),
                      build_compare_constant(LLVMIntSLT, span.most, MODERATE));
}

// The variable of an id, if the value is just that. All are below 2^31.
static int id_of(LLVMValueRef value)
{
    while (ir_opcode(value) == LLVMSExt || ir_opcode(value) == LLVMZExt ||
           (ir_opcode(value) == LLVMTrunc && LLVMTypeOf(value) == ir.i32))
        value = LLVMGetOperand(value, 0);
    return query_of(value);
}

// Forms tell only the low bits of a wider counter. Builds whether the others are all 0, or gives
// false where that cannot be told.
static LLVMValueRef build_is_narrow(struct forms *forms, const struct cfg_loop *loop,
                                    LLVMValueRef counter, LLVMValueRef bound)
{
    if (LLVMTypeOf(counter) == ir.i32)
        return LLVMConstAllOnes(ir.i1);
    LLVMValueRef first = initial_value(loop, counter);
    LLVMValueRef parts[] = {id_of(first) < FORM_TRIP ? LLVMConstNull(LLVMTypeOf(first))
                                                     : build_invariant(forms, first, 0),
                            build_invariant(forms, bound, 0), build_step(forms, counter)};
    LLVMValueRef holds = NULL;
    for (unsigned i = 0; i < sizeof parts / sizeof *parts; i++)
        holds = build_both(holds, parts[i] ? build_compare_constant(LLVMIntULT, parts[i], MODERATE)
                                           : LLVMConstNull(ir.i1));
    return holds;
}

// A counter repeats only while it is below the bound, or at most that.
static void limit_trips(struct limiter *limiter, LLVMValueRef counter, LLVMValueRef bound,
                        bool is_inclusive)
{
    struct forms *forms = limiter->forms;
    const struct cfg_loop *loop = cfg_block_of(forms->cfg, counter)->loop;
    const struct form *own = forms_of(forms, counter);
    if (!own || !kernel_assumes(forms->kernel, WEFT_ASSUME_ZERO_OFFSET))
        return;
    const struct form *first = forms_of(forms, initial_value(loop, counter));
    const struct form *end = forms_of(forms, bound);
    struct span starts, ends, lengths;
    if (!build_span(limiter, first, &starts) || !build_span(limiter, end, &ends) ||
        !build_span(limiter, add_scaled(end, first, build_i32(-1)), &lengths))
        return;
    unsigned variable = trip_variable(loop);
    LLVMValueRef step = build_resize(own->scales[variable], ir.i64, true);
    LLVMValueRef holds =
        build_both(build_both(build_is_moderate(starts), build_is_moderate(ends)),
                   build_compare_constant(LLVMIntULT, build_advance_constant(step, -1), MODERATE));
    holds = build_both(holds, build_is_narrow(forms, loop, counter, bound));
    LLVMValueRef last = build_operation(
        "llvm.smax", build_advance_constant(lengths.most, is_inclusive - 1), build_i64(0));
    last = build_binary(LLVMUDiv, last, build_operation("llvm.umax", step, build_i64(1)));
    limiter->limits[variable] =
        build_select(holds, build_advance_constant(last, 1), build_i64(4 * MODERATE));
    limiter->loops[variable] = loop;
}

static void limit_id(struct limiter *limiter, int id, LLVMValueRef bound, struct ir_order order)
{
    bool is_zero = order.relation == IR_EQUAL && LLVMIsNull(bound);
    bound = build_invariant(limiter->forms, bound, 0);
    if (!bound || !(is_zero || order.relation <= IR_AT_MOST))
        return;
    // As unsigned, a negative bound is no limit.
    bound = build_operation("llvm.umin", build_resize(bound, ir.i64, order.is_signed),
                            limiter->limits[id]);
    bound = build_advance_constant(bound, order.relation != IR_BELOW);
    bound = build_operation("llvm.umin", bound, limiter->limits[id]);
    limiter->limits[id] = build_operation("llvm.umax", bound, build_i64(1));
}

// Applies a condition that is known to be `holds` from the start of `guarded` on.
static void apply_guard(struct limiter *limiter, const struct cfg_block *guarded,
                        LLVMValueRef condition, bool holds, unsigned depth)
{
    LLVMValueRef terms[2];
    if (depth < MAX_DEPTH / 8 && ir_logical_terms(condition, holds, terms))
        for (unsigned i = 0; i < 2; i++)
            apply_guard(limiter, guarded, terms[i], holds, depth + 1);
    for (unsigned side = 0; ir_opcode(condition) == LLVMICmp && side < 2; side++) {
        LLVMValueRef value = LLVMGetOperand(condition, side),
                     bound = LLVMGetOperand(condition, !side);
        struct ir_order order = ir_order_of(condition, side, holds);
        const struct cfg_loop *loop =
            LLVMIsAPHINode(value) ? cfg_block_of(limiter->forms->cfg, value)->loop : NULL;
        if (id_of(value) < FORM_TRIP)
            limit_id(limiter, id_of(value), bound, order);
        else if (loop && ir_is_integer(LLVMTypeOf(value)) && order.relation <= IR_AT_MOST &&
                 cfg_loop_has(loop, limiter->block) && cfg_dominates(guarded, loop->latch))
            limit_trips(limiter, value, bound, order.relation == IR_AT_MOST);
    }
}

// From the outside in, since an inner loop's bounds may depend on an outer one's counter.
static void apply_guards(struct limiter *limiter, const struct cfg_block *block)
{
    struct list path = {0};
    for (; block->dominator && block->index; block = block->dominator)
        if (block->predecessors.count == 1 && block->dominator->successors.count == 2)
            list_add(&path, (void *)block);
    for (unsigned i = path.count; i-- > 0;) {
        const struct cfg_block *guarded = path.items[i];
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(guarded->dominator->block);
        if (LLVMIsABranchInst(branch) && LLVMGetSuccessor(branch, 0) != LLVMGetSuccessor(branch, 1))
            apply_guard(limiter, guarded, LLVMGetCondition(branch),
                        LLVMGetSuccessor(branch, 0) == guarded->block, 0);
    }
}

void forms_build_limits(struct forms *forms, LLVMValueRef instruction, const struct form *form,
                        LLVMValueRef limits[FORM_VARIABLE_COUNT])
{
    assert(kernel_assumes(forms->kernel, WEFT_ASSUME_SMALL));
    struct limiter limiter = {forms, cfg_block_of(forms->cfg, instruction), limits, {NULL}};
    for (int d = 0; d < 3; d++) {
        limits[FORM_LOCAL_ID + d] = forms_build_query(ITEM_ENQUEUED_LOCAL_SIZE + d);
        limits[FORM_GLOBAL_ID + d] = forms_build_query(ITEM_GLOBAL_SIZE + d);
        limits[FORM_GROUP_ID + d] = forms_build_query(ITEM_GROUP_COUNT + d);
    }
    for (unsigned i = FORM_TRIP; i < FORM_VARIABLE_COUNT; i++)
        limits[i] = NULL;
    apply_guards(&limiter, limiter.block);
    for (unsigned i = FORM_TRIP; i < FORM_VARIABLE_COUNT; i++)
        if (form->loops[i] != limiter.loops[i])
            limits[i] = NULL;
}
