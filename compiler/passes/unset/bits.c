// How unset bits pass through each instruction. A rule is exact where programs rely on that, as for
// masks, shifts and choices. Elsewhere it is cheap, and leans towards set: a carry is ignored.
#include "compiler/passes/unset/bits.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/sub_groups.h"
#include "compiler/passes/unset/marks.h"

struct operands {
    LLVMValueRef instruction;
    LLVMTypeRef type; // of its shadow
    unsigned count;
    LLVMValueRef *values, *shadows;
};

LLVMTypeRef bits_type(LLVMTypeRef type)
{
    if (!ir_is_aggregate(type))
        return ir_integers_like(type, ir_bits(ir_element_type(type)));
    unsigned count = ir_member_count(type);
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMArrayType2(bits_type(LLVMGetElementType(type)), count);
    LLVMTypeRef *members = SCRATCH_NEW(LLVMTypeRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        members[i] = bits_type(ir_member_type(type, i));
    return LLVMStructTypeInContext(ir.context, members, count, LLVMIsPackedStruct(type));
}

// ---- Building blocks

static LLVMValueRef either(LLVMValueRef left, LLVMValueRef right)
{
    if (LLVMIsNull(left) || LLVMIsNull(right))
        return LLVMIsNull(left) ? right : left;
    return build_binary(LLVMOr, left, right);
}

static LLVMValueRef both(LLVMValueRef left, LLVMValueRef right)
{
    if (LLVMIsNull(left) || LLVMIsNull(right))
        return LLVMIsNull(left) ? left : right;
    return build_binary(LLVMAnd, left, right);
}

static LLVMValueRef inverse(LLVMValueRef value)
{
    return LLVMBuildNot(ir.builder, value, "");
}

static LLVMValueRef is_nonzero(LLVMValueRef value)
{
    return LLVMBuildIsNotNull(ir.builder, value, "");
}

static LLVMValueRef as_bits(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return build_cast(ir_is_pointer(ir_element_type(type)) ? LLVMPtrToInt : LLVMBitCast, value,
                      bits_type(type));
}

LLVMValueRef bits_any(LLVMValueRef shadow)
{
    LLVMValueRef any = LLVMConstNull(ir.i1), run = NULL;
    for (unsigned i = 0; !LLVMIsNull(shadow) && i < ir_component_count(LLVMTypeOf(shadow)); i++) {
        LLVMValueRef component = build_component(shadow, i);
        if (run && LLVMTypeOf(run) != LLVMTypeOf(component)) {
            any = either(any, is_nonzero(run));
            run = NULL;
        }
        run = run ? either(run, component) : component;
    }
    return run ? either(any, is_nonzero(run)) : any;
}

LLVMValueRef bits_spread(LLVMValueRef shadow, LLVMTypeRef type)
{
    LLVMTypeRef given = LLVMTypeOf(shadow);
    if (LLVMIsNull(shadow))
        return LLVMConstNull(type);
    if (!ir_is_aggregate(given) && !ir_is_aggregate(type) &&
        ir_shaped_like(ir.i1, given) == ir_shaped_like(ir.i1, type))
        return build_resize(is_nonzero(shadow), type, true);
    LLVMValueRef any = bits_any(shadow);
    unsigned count = ir_component_count(type);
    LLVMValueRef *components = SCRATCH_NEW(LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        components[i] = build_resize(any, ir_component_type(type, i), true);
    return build_from_components(type, components);
}

// Adds what is unset because it was chosen, or placed, by an unset value.
static LLVMValueRef spoil(LLVMValueRef shadow, LLVMValueRef cause)
{
    LLVMTypeRef type = LLVMTypeOf(shadow);
    if (LLVMIsNull(cause))
        return shadow;
    if (ir_is_aggregate(type))
        return build_select(bits_any(cause), bits_spread(cause, type), shadow);
    return either(shadow, bits_spread(cause, type));
}

// ---- Rules

static LLVMValueRef depends_on_all(const struct operands *given)
{
    LLVMValueRef shadow = LLVMConstNull(given->type);
    for (unsigned i = 0; i < given->count; i++)
        shadow = spoil(shadow, given->shadows[i]);
    return shadow;
}

static LLVMValueRef bit_by_bit(const struct operands *given)
{
    LLVMValueRef shadow = LLVMConstNull(given->type);
    for (unsigned i = 0; i < given->count; i++)
        shadow = LLVMTypeOf(given->shadows[i]) == given->type ? either(shadow, given->shadows[i])
                                                              : spoil(shadow, given->shadows[i]);
    return shadow;
}

// A set 0 decides an `and`, and a set 1 an `or`.
static LLVMValueRef mask(const struct operands *given, bool is_and)
{
    LLVMValueRef shadow = both(given->shadows[0], given->shadows[1]);
    for (unsigned i = 0; i < 2; i++)
        if (!LLVMIsNull(given->shadows[i]))
            shadow = either(shadow, both(given->shadows[i],
                                         is_and ? given->values[!i] : inverse(given->values[!i])));
    return shadow;
}

// A constant moves the unset bits up, and all but a power of two also copies them further up.
static LLVMValueRef multiply(const struct operands *given)
{
    LLVMValueRef shadow = LLVMConstNull(given->type);
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef own = given->shadows[i], factor = given->values[!i];
        if (LLVMIsNull(own))
            continue;
        if (!LLVMIsConstant(factor)) {
            LLVMValueRef matters = either(factor, given->shadows[!i]);
            shadow = either(shadow, both(own, bits_spread(matters, given->type)));
            continue;
        }
        LLVMValueRef lowest = both(factor, LLVMBuildNeg(ir.builder, factor, ""));
        LLVMValueRef moved = build_binary(LLVMMul, own, lowest);
        LLVMValueRef copies = bits_spread(build_binary(LLVMXor, factor, lowest), given->type);
        shadow = either(moved, both(LLVMBuildNeg(ir.builder, moved, ""), copies));
    }
    return shadow;
}

// By a power of two, it is a shift or a mask.
static LLVMValueRef divide_unsigned(const struct operands *given, LLVMOpcode opcode)
{
    int64_t divisor;
    if (!ir_constant(given->values[1], &divisor) || divisor <= 0 || divisor & (divisor - 1))
        return depends_on_all(given);
    return build_binary(opcode, given->shadows[0], given->values[1]);
}

// Equality is decided by one set bit that differs. An order against a constant is decided if the
// least and the greatest value that the other side may have agree.
static LLVMValueRef compare(const struct operands *given)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(given->instruction);
    LLVMValueRef unset = either(given->shadows[0], given->shadows[1]);
    LLVMValueRef sides[] = {as_bits(given->values[0]), as_bits(given->values[1])};
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
        LLVMValueRef differs = both(build_binary(LLVMXor, sides[0], sides[1]), inverse(unset));
        return both(is_nonzero(unset), inverse(is_nonzero(differs)));
    }
    if (!LLVMIsConstant(sides[1]))
        return is_nonzero(unset);
    LLVMValueRef least = both(sides[0], inverse(unset));
    if (ir_order_of(given->instruction, 0, true).is_signed) {
        LLVMValueRef magnitude =
            build_binary_constant(LLVMLShr, LLVMConstAllOnes(LLVMTypeOf(unset)), 1);
        least = either(least, both(unset, inverse(magnitude)));
    }
    return build_binary(LLVMXor, build_compare(predicate, least, sides[1]),
                        build_compare(predicate, build_binary(LLVMXor, least, unset), sides[1]));
}

// Under an unset condition, the bits that both sides have in common are still set.
static LLVMValueRef choose(const struct operands *given)
{
    LLVMValueRef *values = given->values, *shadows = given->shadows;
    LLVMValueRef chosen = build_select(values[0], shadows[1], shadows[2]);
    if (LLVMIsNull(shadows[0]) || ir_is_aggregate(given->type))
        return spoil(chosen, shadows[0]);
    LLVMValueRef differs = LLVMBuildFreeze(
        ir.builder, build_binary(LLVMXor, as_bits(values[1]), as_bits(values[2])), "");
    return build_select(shadows[0], either(differs, either(shadows[1], shadows[2])), chosen);
}

static LLVMValueRef shuffle(const struct operands *given)
{
    unsigned count = LLVMGetNumMaskElements(given->instruction);
    int length = (int)ir_element_count(LLVMTypeOf(given->values[0]));
    LLVMValueRef components[count];
    for (unsigned i = 0; i < count; i++) {
        int index = LLVMGetMaskValue(given->instruction, i);
        components[i] = index < 0 ? LLVMConstNull(ir_element_type(given->type))
                                  : build_component(given->shadows[index / length], index % length);
    }
    return build_from_components(given->type, components);
}

// Inserts `member`, or extracts one if that is NULL.
static LLVMValueRef reach_member(LLVMValueRef whole, const unsigned *indices, unsigned count,
                                 LLVMValueRef member)
{
    if (!count)
        return member ? member : whole;
    LLVMValueRef inner = reach_member(LLVMBuildExtractValue(ir.builder, whole, *indices, ""),
                                      indices + 1, count - 1, member);
    return member ? LLVMBuildInsertValue(ir.builder, whole, inner, *indices, "") : inner;
}

LLVMValueRef bits_exchange(LLVMValueRef primitive, LLVMValueRef value, int operation)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef arguments[COMBINE_CLUSTER + 1] = {value};
    unsigned count = ir_operand_count(primitive);
    for (unsigned i = 1; i < count; i++)
        arguments[i] = LLVMGetOperand(primitive, i);
    const char *name = PRIMITIVE_SHUFFLE;
    if (ir_calls_intrinsic(primitive, PRIMITIVE_COMBINE)) {
        name = PRIMITIVE_COMBINE;
        arguments[COMBINE_IDENTITY] = LLVMConstNull(type);
        arguments[COMBINE_OPERATION] = build_i32(operation);
    }
    return marks_build_call(scratch_format("%s.i%u", name, ir_bits(type)), type, arguments, count);
}

static LLVMValueRef call(const struct operands *given)
{
    static const char *const permutations[] = {"llvm.bswap", "llvm.bitreverse", NULL};
    static const char *const funnels[] = {"llvm.fshl", "llvm.fshr", NULL};
    LLVMValueRef instruction = given->instruction, *shadows = given->shadows;
    if (ir_calls_intrinsic(instruction, MARKS_SOURCE))
        return LLVMConstAllOnes(given->type);
    if (ir_calls_any_intrinsic(instruction, permutations))
        return build_call(ir_callee(instruction), shadows);
    if (ir_calls_any_intrinsic(instruction, funnels))
        return spoil(build_call(ir_callee(instruction),
                                (LLVMValueRef[]){shadows[0], shadows[1], given->values[2]}),
                     shadows[2]);
    if (ir_calls(instruction, PRIMITIVE_BALLOT))
        return build_call(ir_callee(instruction), shadows);
    if (sub_groups_is_primitive(instruction))
        return spoil(bits_exchange(instruction, shadows[0], OPERATION_OR), shadows[1]);
    return ir_is_floating(LLVMTypeOf(instruction)) ? bit_by_bit(given) : depends_on_all(given);
}

static LLVMValueRef move_components(const struct operands *given)
{
    LLVMValueRef instruction = given->instruction, *values = given->values;
    LLVMValueRef *shadows = given->shadows;
    switch (ir_opcode(instruction)) {
    case LLVMExtractElement:
        return spoil(LLVMBuildExtractElement(ir.builder, shadows[0], values[1], ""), shadows[1]);
    case LLVMInsertElement:
        return spoil(LLVMBuildInsertElement(ir.builder, shadows[0], shadows[1], values[2], ""),
                     shadows[2]);
    case LLVMShuffleVector:
        return shuffle(given);
    case LLVMExtractValue:
    case LLVMInsertValue:
        return reach_member(shadows[0], LLVMGetIndices(instruction), LLVMGetNumIndices(instruction),
                            given->count > 1 ? shadows[1] : NULL);
    default:
        return depends_on_all(given);
    }
}

static LLVMValueRef apply_rule(const struct operands *given)
{
    LLVMOpcode opcode = ir_opcode(given->instruction);
    LLVMValueRef *shadows = given->shadows;
    switch (opcode) {
    case LLVMAnd:
    case LLVMOr:
        return mask(given, opcode == LLVMAnd);
    case LLVMMul:
        return multiply(given);
    case LLVMUDiv:
    case LLVMURem:
        return divide_unsigned(given, opcode);
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        return spoil(build_binary(opcode, shadows[0], given->values[1]), shadows[1]);
    case LLVMICmp:
        return compare(given);
    case LLVMSelect:
        return choose(given);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMAddrSpaceCast:
        return build_resize(shadows[0], given->type, opcode == LLVMSExt);
    case LLVMBitCast:
        return build_cast(LLVMBitCast, shadows[0], given->type);
    case LLVMFreeze:
        return LLVMBuildFreeze(ir.builder, shadows[0], "");
    case LLVMAdd:
    case LLVMSub:
    case LLVMXor:
    case LLVMFNeg:
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
    case LLVMGetElementPtr:
        return bit_by_bit(given);
    case LLVMCall:
        return call(given);
    default:
        return move_components(given);
    }
}

// Finds `clear ^ ((clear ^ set) & mask)`, which is bitselect(), and lists those three.
static bool is_bit_select(LLVMValueRef instruction, LLVMValueRef parts[3])
{
    if (ir_opcode(instruction) != LLVMXor || ir_opcode(LLVMGetOperand(instruction, 1)) != LLVMAnd)
        return false;
    LLVMValueRef changes = LLVMGetOperand(instruction, 1), difference = LLVMGetOperand(changes, 0);
    if (ir_opcode(difference) != LLVMXor)
        return false;
    LLVMValueRef clear = LLVMGetOperand(instruction, 0);
    unsigned side = LLVMGetOperand(difference, 1) == clear;
    if (LLVMGetOperand(difference, side) != clear)
        return false;
    parts[0] = clear;
    parts[1] = LLVMGetOperand(difference, !side);
    parts[2] = LLVMGetOperand(changes, 1);
    return true;
}

LLVMValueRef bits_compute(LLVMValueRef instruction, LLVMValueRef (*shadow_of)(void *, LLVMValueRef),
                          void *context)
{
    unsigned count = ir_operand_count(instruction);
    struct operands given = {instruction, bits_type(LLVMTypeOf(instruction)), count,
                             SCRATCH_NEW(LLVMValueRef, count + 1),
                             SCRATCH_NEW(LLVMValueRef, count + 1)};
    for (unsigned i = 0; i < count; i++)
        given.values[i] = LLVMGetOperand(instruction, i);
    bool selects_bits = is_bit_select(instruction, given.values);
    for (unsigned i = 0; i < count + selects_bits; i++)
        given.shadows[i] = shadow_of(context, given.values[i]);
    build_after(instruction);
    if (!selects_bits)
        return apply_rule(&given);
    LLVMValueRef choice = given.values[2];
    return either(either(both(given.shadows[0], inverse(choice)), both(given.shadows[1], choice)),
                  given.shadows[2]);
}
