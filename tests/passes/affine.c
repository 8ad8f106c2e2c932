// The affine form of a random expression has the expression's value, as far as its rules promise.
#include "compiler/analysis/affine.h"
#include "compiler/ir/build.h"
#include "tests/harness/harness.h"

#include <stdlib.h>

// The parameters are a pointer, and then two integers of each width.
enum { WIDTHS = 3, PARAMETERS = 1 + 2 * WIDTHS, EXPRESSIONS = 3000, INPUTS = 30 };
static const unsigned widths[WIDTHS] = {8, 32, 64};

struct world {
    LLVMValueRef function;
    uint64_t inputs[PARAMETERS];
    bool is_poison; // some flag that the value depends on is false
};

static unsigned below(unsigned limit)
{
    return (unsigned)lrand48() % limit;
}

// Mostly small, or just beside where some width wraps.
static uint64_t any_number(void)
{
    static const uint64_t centres[] = {0, 0, 0, 0, 1 << 7, 1U << 31, 1ULL << 32, 1ULL << 63};
    return centres[below(COUNT_OF(centres))] + below(12) - 3;
}

static LLVMValueRef grow(const struct world *world, unsigned kind, unsigned depth)
{
    static const LLVMOpcode operations[] = {LLVMAdd, LLVMAdd, LLVMSub, LLVMMul,
                                            LLVMShl, LLVMOr,  LLVMXor};
    LLVMTypeRef type = LLVMIntTypeInContext(ir.context, widths[kind]);
    if (!depth)
        return LLVMGetParam(world->function, 1 + 2 * kind + below(2));
    if (!below(3))
        return build_resize(grow(world, below(WIDTHS), depth - 1), type, below(2));
    LLVMOpcode opcode = operations[below(COUNT_OF(operations))];
    LLVMValueRef left = grow(world, kind, depth - 1);
    LLVMValueRef right = below(2)            ? grow(world, kind, below(depth))
                         : opcode == LLVMShl ? build_integer(type, below(widths[kind]))
                                             : build_integer(type, (int64_t)any_number());
    LLVMValueRef result = build_binary(opcode, left, right);
    if (opcode == LLVMOr) {
        LLVMSetIsDisjoint(result, below(2));
    } else if (opcode != LLVMXor) {
        LLVMSetNSW(result, below(2));
        LLVMSetNUW(result, !below(3));
    }
    return result;
}

static uint64_t low_bits(uint64_t number, unsigned bits)
{
    return number << (64 - bits) >> (64 - bits);
}

static int64_t with_sign(uint64_t number, unsigned bits)
{
    return (int64_t)(number << (64 - bits)) >> (64 - bits);
}

static __int128 calculate(LLVMOpcode opcode, __int128 left, __int128 right)
{
    unsigned __int128 factor =
        opcode == LLVMShl ? (unsigned __int128)1 << (right & 63) : (unsigned __int128)right;
    return opcode == LLVMAdd   ? left + right
           : opcode == LLVMSub ? left - right
                               : (__int128)((unsigned __int128)left * factor);
}

static uint64_t evaluate(struct world *world, LLVMValueRef value);

static uint64_t extended(struct world *world, LLVMValueRef value, bool is_unsigned)
{
    uint64_t number = evaluate(world, value);
    return is_unsigned ? number : (uint64_t)with_sign(number, ir_bits(LLVMTypeOf(value)));
}

// With zeros above the value's own bits.
static uint64_t evaluate(struct world *world, LLVMValueRef value)
{
    unsigned bits = ir_bits(LLVMTypeOf(value));
    LLVMOpcode opcode = ir_opcode(value);
    for (unsigned i = 0; i < PARAMETERS; i++)
        if (value == LLVMGetParam(world->function, i))
            return low_bits(world->inputs[i], bits);
    if (!opcode)
        return LLVMConstIntGetZExtValue(value);
    if (LLVMIsACastInst(value))
        return low_bits(extended(world, LLVMGetOperand(value, 0), opcode != LLVMSExt), bits);
    uint64_t left = evaluate(world, LLVMGetOperand(value, 0));
    if (opcode == LLVMGetElementPtr)
        return left + sizeof(int32_t) * extended(world, LLVMGetOperand(value, 1), false);
    uint64_t right = evaluate(world, LLVMGetOperand(value, 1));
    world->is_poison |= opcode == LLVMOr && LLVMGetIsDisjoint(value) && left & right;
    if (opcode == LLVMOr || opcode == LLVMXor)
        return opcode == LLVMOr ? left | right : left ^ right;
    uint64_t result = low_bits((uint64_t)calculate(opcode, left, right), bits);
    __int128 signed_result = calculate(opcode, with_sign(left, bits), with_sign(right, bits));
    world->is_poison |= (LLVMGetNUW(value) && calculate(opcode, left, right) != result) ||
                        (LLVMGetNSW(value) && signed_result != with_sign(result, bits));
    return result;
}

static uint64_t evaluate_form(struct world *world, const struct affine *form)
{
    uint64_t sum = (uint64_t)form->constant;
    for (unsigned i = 0; i < form->count; i++) {
        const struct affine_term *term = &form->terms[i];
        uint64_t product = extended(world, term->value, term->is_unsigned) * (uint64_t)term->scale;
        for (const struct affine_factor *factor = term->factors; factor; factor = factor->next)
            product = (uint64_t)calculate(factor->shifts ? LLVMShl : LLVMMul, product,
                                          extended(world, factor->value, false));
        sum += product;
    }
    return sum;
}

static bool is_parameter(const void *context, LLVMValueRef value)
{
    (void)context;
    return LLVMIsAArgument(value);
}

// Returns whether the form has a constant, a scale or a factor, and so says anything.
static bool check_expression(struct world *world, const struct affine_rules *rules)
{
    LLVMValueRef value = grow(world, below(WIDTHS), 1 + below(5));
    if (below(2))
        value = LLVMBuildGEP2(ir.builder, ir.i32, LLVMGetParam(world->function, 0), &value, 1, "");
    struct affine form;
    if (!affine_of(value, rules, &form))
        return false;
    unsigned bits = ir_bits(LLVMTypeOf(value));
    bits = rules->wrapping == AFFINE_LOW_32 && bits > 32 ? 32 : bits;
    for (unsigned round = 0; round < INPUTS; round++) {
        for (unsigned i = 0; i < PARAMETERS; i++)
            world->inputs[i] = any_number();
        world->is_poison = false;
        uint64_t expected = evaluate(world, value);
        if ((!world->is_poison || rules->wrapping != AFFINE_BY_FLAGS) &&
            low_bits(evaluate_form(world, &form) ^ expected, bits))
            harness_abandon("the form of the last value is wrong in:\n%s",
                            LLVMPrintValueToString(world->function));
    }
    return form.constant || (form.count && (form.terms[0].scale != 1 || form.terms[0].factors));
}

static void check_rules(enum affine_wrapping wrapping)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    ir_begin(module);
    LLVMTypeRef types[PARAMETERS] = {ir.pointer};
    for (unsigned i = 1; i < PARAMETERS; i++)
        types[i] = LLVMIntTypeInContext(context, widths[(i - 1) / 2]);
    srand48(wrapping);
    unsigned taken_apart = 0;
    for (unsigned i = 0; i < EXPRESSIONS; i++) {
        struct world world = {
            .function = build_function("", LLVMFunctionType(ir.none, types, PARAMETERS, false))};
        build_at_end(LLVMAppendBasicBlockInContext(context, world.function, ""));
        taken_apart +=
            check_expression(&world, &(struct affine_rules){wrapping, is_parameter, NULL, i % 2});
    }
    CHECK_THAT(taken_apart > EXPRESSIONS / 2, "only %u were taken apart", taken_apart);
    ir_end();
    LLVMContextDispose(context);
}

TEST(exact_forms_hold_for_any_input)
{
    check_rules(AFFINE_EXACT);
}

TEST(forms_by_flags_hold_where_the_flags_do)
{
    check_rules(AFFINE_BY_FLAGS);
}

TEST(loose_forms_hold_in_their_low_bits)
{
    check_rules(AFFINE_LOW_32);
}
