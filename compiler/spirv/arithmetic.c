// Arithmetic, bits, logic and comparisons.
#include "compiler/spirv/reader.h"

#include <string.h>

struct pair {
    LLVMValueRef left, right;
};

static struct pair operands(const struct spirv_step *step, bool are_real)
{
    struct pair pair = {spirv_operand(step, 0), spirv_operand(step, 1)};
    LLVMTypeRef type = LLVMTypeOf(pair.left);
    spirv_require(step, type == LLVMTypeOf(pair.right) && ir_element_bits(type) &&
                            ir_is_floating(type) == are_real);
    return pair;
}

static LLVMValueRef build_integer(const struct spirv_step *step, LLVMOpcode opcode,
                                  struct pair pair)
{
    LLVMValueRef value = LLVMBuildBinOp(step->builder, opcode, pair.left, pair.right, "");
    bool can_wrap =
        opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl;
    if (can_wrap && LLVMIsAInstruction(value)) {
        LLVMSetNSW(value, spirv_result_decoration(step, SpvDecorationNoSignedWrap) != NULL);
        LLVMSetNUW(value, spirv_result_decoration(step, SpvDecorationNoUnsignedWrap) != NULL);
    }
    return value;
}

static LLVMValueRef integer_binary(const struct spirv_step *step)
{
    return build_integer(step, step->rule->detail, operands(step, false));
}

// Subtracts from zero, or flips every bit.
static LLVMValueRef integer_unary(const struct spirv_step *step)
{
    LLVMValueRef value = spirv_operand_of(step, 0, LLVMIntegerTypeKind);
    if (step->rule->detail == LLVMXor)
        return LLVMBuildNot(step->builder, value, "");
    return build_integer(step, LLVMSub, (struct pair){LLVMConstNull(LLVMTypeOf(value)), value});
}

// Too long a shift gives some value in SPIR-V, and poison in LLVM.
static LLVMValueRef shift(const struct spirv_step *step)
{
    LLVMValueRef value = spirv_operand_of(step, 0, LLVMIntegerTypeKind);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef count = spirv_resized_operand(step, 1, ir_element_bits(type));
    spirv_require(step, LLVMTypeOf(count) == type);
    LLVMValueRef mask = LLVMConstInt(ir_element_type(type), ir_element_bits(type) - 1, false);
    count = LLVMBuildAnd(step->builder, count, spirv_splat(step, mask, ir_element_count(type)), "");
    return build_integer(step, step->rule->detail, (struct pair){value, count});
}

// A remainder with the sign of the divisor.
static LLVMValueRef integer_modulus(const struct spirv_step *step)
{
    LLVMBuilderRef builder = step->builder;
    struct pair pair = operands(step, false);
    LLVMValueRef rest = LLVMBuildSRem(builder, pair.left, pair.right, "");
    LLVMValueRef signs = LLVMBuildXor(builder, rest, pair.right, "");
    LLVMValueRef differ =
        LLVMBuildICmp(builder, LLVMIntSLT, signs, LLVMConstNull(LLVMTypeOf(signs)), "");
    LLVMValueRef is_off = LLVMBuildAnd(builder, differ, LLVMBuildIsNotNull(builder, rest, ""), "");
    return LLVMBuildSelect(builder, is_off, LLVMBuildAdd(builder, rest, pair.right, ""), rest, "");
}

static LLVMValueRef call_binary(const struct spirv_step *step, const char *name, const char *kinds,
                                struct pair pair)
{
    return spirv_call(
        step,
        (struct spirv_call){name, kinds, {pair.left, pair.right}, .result = LLVMTypeOf(pair.left)});
}

// The low half of a result, and its high half, carry or borrow.
static LLVMValueRef integer_extended(const struct spirv_step *step)
{
    LLVMBuilderRef builder = step->builder;
    struct pair pair = operands(step, false);
    LLVMOpcode opcode = step->rule->detail;
    LLVMValueRef low = LLVMBuildBinOp(builder, opcode, pair.left, pair.right, "");
    LLVMValueRef high;
    if (opcode == LLVMMul) {
        high = call_binary(step, "mul_hi", step->rule->kinds, pair);
    } else {
        LLVMValueRef wrapped =
            LLVMBuildICmp(builder, opcode == LLVMAdd ? LLVMIntULT : LLVMIntUGT, low, pair.left, "");
        high = LLVMBuildZExt(builder, wrapped, LLVMTypeOf(low), "");
    }
    LLVMValueRef both = LLVMBuildInsertValue(builder, LLVMGetPoison(step->type), low, 0, "");
    return LLVMBuildInsertValue(builder, both, high, 1, "");
}

static LLVMValueRef real_binary(const struct spirv_step *step)
{
    struct pair pair = operands(step, true);
    return LLVMBuildBinOp(step->builder, step->rule->detail, pair.left, pair.right, "");
}

static LLVMValueRef build_multiply_add(const struct spirv_step *step, struct pair factors,
                                       LLVMValueRef addend)
{
    return spirv_call(step, (struct spirv_call){"mad",
                                                "sss",
                                                {factors.left, factors.right, addend},
                                                .result = LLVMTypeOf(addend)});
}

static bool is_product(const struct spirv_step *step, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMFMul &&
           LLVMGetInstructionParent(value) == LLVMGetInsertBlock(step->builder);
}

static bool is_marked_for_contraction(const struct spirv_step *step, uint32_t id)
{
    const uint32_t *mode = spirv_decoration(&step->reader->source, id, SpvDecorationFPFastMathMode);
    return mode &&
           *mode & (SpvFPFastMathModeAllowContractFastINTELMask | SpvFPFastMathModeFastMask);
}

// Contracts here, as the front end does, so that every width and tier rounds alike.
static LLVMValueRef real_sum(const struct spirv_step *step)
{
    struct pair pair = operands(step, true);
    bool is_left = is_product(step, pair.left);
    bool may_contract =
        step->reader->may_contract || (is_marked_for_contraction(step, step->instruction->result) &&
                                       is_marked_for_contraction(step, spirv_word(step, !is_left)));
    if (!may_contract || (!is_left && !is_product(step, pair.right)))
        return real_binary(step);
    LLVMValueRef product = is_left ? pair.left : pair.right;
    LLVMValueRef addend = is_left ? pair.right : pair.left;
    struct pair factors = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1)};
    LLVMValueRef *subtracted = is_left ? &addend : &factors.left;
    if (step->rule->detail == LLVMFSub)
        *subtracted = LLVMBuildFNeg(step->builder, *subtracted, "");
    return build_multiply_add(step, factors, addend);
}

static LLVMValueRef real_negate(const struct spirv_step *step)
{
    LLVMValueRef value = spirv_operand(step, 0);
    spirv_require(step, ir_is_floating(LLVMTypeOf(value)));
    return LLVMBuildFNeg(step->builder, value, "");
}

static LLVMValueRef real_remainder(const struct spirv_step *step)
{
    return call_binary(step, "fmod", "ss", operands(step, true));
}

static LLVMValueRef real_modulus(const struct spirv_step *step)
{
    LLVMBuilderRef builder = step->builder;
    LLVMValueRef rest = real_remainder(step);
    LLVMValueRef divisor = spirv_operand(step, 1);
    LLVMValueRef like_divisor = call_binary(step, "copysign", "ss", (struct pair){rest, divisor});
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealONE, rest, like_divisor, ""),
                           LLVMBuildFAdd(builder, rest, divisor, ""), like_divisor, "");
}

static LLVMValueRef scale(const struct spirv_step *step)
{
    return LLVMBuildFMul(step->builder, spirv_operand(step, 0),
                         spirv_splat(step, spirv_operand(step, 1), ir_element_count(step->type)),
                         "");
}

static LLVMValueRef real_dot(const struct spirv_step *step)
{
    struct pair pair = operands(step, true);
    LLVMValueRef sum = NULL;
    for (unsigned i = 0; i < ir_element_count(LLVMTypeOf(pair.left)); i++) {
        struct pair factors = {spirv_component(step, pair.left, i),
                               spirv_component(step, pair.right, i)};
        sum = sum ? build_multiply_add(step, factors, sum)
                  : LLVMBuildFMul(step->builder, factors.left, factors.right, "");
    }
    return sum;
}

// A scalar holds four bytes.
static LLVMValueRef dot_factor(const struct spirv_step *step, unsigned operand, unsigned index)
{
    LLVMValueRef vector = spirv_operand_of(step, operand, LLVMIntegerTypeKind);
    LLVMTypeRef bytes = LLVMVectorType(LLVMInt8TypeInContext(step->reader->context), 4);
    if (LLVMTypeOf(vector) == LLVMInt32TypeInContext(step->reader->context))
        vector = LLVMBuildBitCast(step->builder, vector, bytes, "");
    spirv_require(step, LLVMTypeOf(vector) == bytes);
    return LLVMBuildIntCast2(step->builder, spirv_component(step, vector, index), step->type,
                             step->rule->kinds[operand] == 's', "");
}

static LLVMValueRef integer_dot(const struct spirv_step *step)
{
    spirv_require(step, ir_is_integer(step->type));
    LLVMValueRef sum = LLVMConstNull(step->type);
    for (unsigned i = 0; i < 4; i++) {
        LLVMValueRef left = dot_factor(step, 0, i);
        LLVMValueRef product = LLVMBuildMul(step->builder, left, dot_factor(step, 1, i), "");
        sum = LLVMBuildAdd(step->builder, sum, product, "");
    }
    if (!step->rule->name)
        return sum;
    return call_binary(step, step->rule->name, step->rule->kinds[0] == 's' ? "ss" : "uu",
                       (struct pair){sum, spirv_operand(step, 2)});
}

// The last two operands of a bit field are its offset and its length.
static LLVMValueRef call_on_bits(const struct spirv_step *step)
{
    LLVMTypeRef type = LLVMTypeOf(spirv_operand_of(step, 0, LLVMIntegerTypeKind));
    struct spirv_call call = {step->rule->name, step->rule->kinds, .result = type};
    unsigned count = strlen(call.kinds);
    for (unsigned i = 0; i < count; i++)
        call.arguments[i] =
            i && i + 2 >= count ? spirv_resized_operand(step, i, 32) : spirv_operand(step, i);
    return LLVMBuildIntCast2(step->builder, spirv_call(step, call), step->type, false, "");
}

static LLVMValueRef integer_compare(const struct spirv_step *step)
{
    struct pair pair = operands(step, false);
    return LLVMBuildICmp(step->builder, step->rule->detail, pair.left, pair.right, "");
}

static LLVMValueRef real_compare(const struct spirv_step *step)
{
    struct pair pair = operands(step, true);
    return LLVMBuildFCmp(step->builder, step->rule->detail, pair.left, pair.right, "");
}

static LLVMValueRef classify(const struct spirv_step *step)
{
    LLVMValueRef value = spirv_operand(step, 0);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeRef truth =
        ir_integers_like(type, ir_element_count(type) > 1 ? ir_element_bits(type) : 32);
    struct spirv_call call = {step->rule->name, "s", {value}, .result = truth};
    return LLVMBuildIsNotNull(step->builder, spirv_call(step, call), "");
}

static LLVMValueRef any_or_all(const struct spirv_step *step)
{
    LLVMValueRef vector = spirv_operand_of(step, 0, LLVMIntegerTypeKind);
    LLVMValueRef joined = spirv_component(step, vector, 0);
    for (unsigned i = 1; i < ir_element_count(LLVMTypeOf(vector)); i++)
        joined = LLVMBuildBinOp(step->builder, step->rule->detail, joined,
                                spirv_component(step, vector, i), "");
    return joined;
}

const struct spirv_rule spirv_arithmetic_rules[] = {
    {SpvOpIAdd, integer_binary, .detail = LLVMAdd},
    {SpvOpISub, integer_binary, .detail = LLVMSub},
    {SpvOpIMul, integer_binary, .detail = LLVMMul},
    {SpvOpUDiv, integer_binary, .detail = LLVMUDiv},
    {SpvOpSDiv, integer_binary, .detail = LLVMSDiv},
    {SpvOpUMod, integer_binary, .detail = LLVMURem},
    {SpvOpSRem, integer_binary, .detail = LLVMSRem},
    {SpvOpBitwiseOr, integer_binary, .detail = LLVMOr},
    {SpvOpBitwiseXor, integer_binary, .detail = LLVMXor},
    {SpvOpBitwiseAnd, integer_binary, .detail = LLVMAnd},
    {SpvOpLogicalOr, integer_binary, .detail = LLVMOr},
    {SpvOpLogicalAnd, integer_binary, .detail = LLVMAnd},
    {SpvOpSNegate, integer_unary, .detail = LLVMSub},
    {SpvOpNot, integer_unary, .detail = LLVMXor},
    {SpvOpLogicalNot, integer_unary, .detail = LLVMXor},
    {SpvOpShiftLeftLogical, shift, .detail = LLVMShl},
    {SpvOpShiftRightLogical, shift, .detail = LLVMLShr},
    {SpvOpShiftRightArithmetic, shift, .detail = LLVMAShr},
    {SpvOpSMod, .translate = integer_modulus},
    {SpvOpIAddCarry, integer_extended, .detail = LLVMAdd},
    {SpvOpISubBorrow, integer_extended, .detail = LLVMSub},
    {SpvOpUMulExtended, integer_extended, LLVMMul, .kinds = "uu"},
    {SpvOpSMulExtended, integer_extended, LLVMMul, .kinds = "ss"},
    {SpvOpFAdd, real_sum, .detail = LLVMFAdd},
    {SpvOpFSub, real_sum, .detail = LLVMFSub},
    {SpvOpFMul, real_binary, .detail = LLVMFMul},
    {SpvOpFDiv, real_binary, .detail = LLVMFDiv},
    {SpvOpFNegate, .translate = real_negate},
    {SpvOpFRem, .translate = real_remainder},
    {SpvOpFMod, .translate = real_modulus},
    {SpvOpVectorTimesScalar, .translate = scale},
    {SpvOpDot, .translate = real_dot},
    {SpvOpSDot, integer_dot, .kinds = "ss"},
    {SpvOpSDotAccSat, integer_dot, .name = "add_sat", .kinds = "ss"},
    {SpvOpUDot, integer_dot, .kinds = "uu"},
    {SpvOpUDotAccSat, integer_dot, .name = "add_sat", .kinds = "uu"},
    {SpvOpSUDot, integer_dot, .kinds = "su"},
    {SpvOpSUDotAccSat, integer_dot, .name = "add_sat", .kinds = "su"},
    {SpvOpBitCount, call_on_bits, .name = "popcount", .kinds = "u"},
    {SpvOpBitReverse, call_on_bits, .name = "bit_reverse", .kinds = "u"},
    {SpvOpBitFieldInsert, call_on_bits, .name = "bitfield_insert", .kinds = "uuuu"},
    {SpvOpBitFieldSExtract, call_on_bits, .name = "bitfield_extract_signed", .kinds = "suu"},
    {SpvOpBitFieldUExtract, call_on_bits, .name = "bitfield_extract_unsigned", .kinds = "uuu"},
    {SpvOpIEqual, integer_compare, .detail = LLVMIntEQ},
    {SpvOpINotEqual, integer_compare, .detail = LLVMIntNE},
    {SpvOpLogicalEqual, integer_compare, .detail = LLVMIntEQ},
    {SpvOpLogicalNotEqual, integer_compare, .detail = LLVMIntNE},
    {SpvOpUGreaterThan, integer_compare, .detail = LLVMIntUGT},
    {SpvOpUGreaterThanEqual, integer_compare, .detail = LLVMIntUGE},
    {SpvOpULessThan, integer_compare, .detail = LLVMIntULT},
    {SpvOpULessThanEqual, integer_compare, .detail = LLVMIntULE},
    {SpvOpSGreaterThan, integer_compare, .detail = LLVMIntSGT},
    {SpvOpSGreaterThanEqual, integer_compare, .detail = LLVMIntSGE},
    {SpvOpSLessThan, integer_compare, .detail = LLVMIntSLT},
    {SpvOpSLessThanEqual, integer_compare, .detail = LLVMIntSLE},
    {SpvOpFOrdEqual, real_compare, .detail = LLVMRealOEQ},
    {SpvOpFOrdNotEqual, real_compare, .detail = LLVMRealONE},
    {SpvOpFOrdGreaterThan, real_compare, .detail = LLVMRealOGT},
    {SpvOpFOrdGreaterThanEqual, real_compare, .detail = LLVMRealOGE},
    {SpvOpFOrdLessThan, real_compare, .detail = LLVMRealOLT},
    {SpvOpFOrdLessThanEqual, real_compare, .detail = LLVMRealOLE},
    {SpvOpFUnordEqual, real_compare, .detail = LLVMRealUEQ},
    {SpvOpFUnordNotEqual, real_compare, .detail = LLVMRealUNE},
    {SpvOpFUnordGreaterThan, real_compare, .detail = LLVMRealUGT},
    {SpvOpFUnordGreaterThanEqual, real_compare, .detail = LLVMRealUGE},
    {SpvOpFUnordLessThan, real_compare, .detail = LLVMRealULT},
    {SpvOpFUnordLessThanEqual, real_compare, .detail = LLVMRealULE},
    {SpvOpLessOrGreater, real_compare, .detail = LLVMRealONE},
    {SpvOpOrdered, real_compare, .detail = LLVMRealORD},
    {SpvOpUnordered, real_compare, .detail = LLVMRealUNO},
    {SpvOpIsNan, classify, .name = "isnan"},
    {SpvOpIsInf, classify, .name = "isinf"},
    {SpvOpIsFinite, classify, .name = "isfinite"},
    {SpvOpIsNormal, classify, .name = "isnormal"},
    {SpvOpSignBitSet, classify, .name = "signbit"},
    {SpvOpAny, any_or_all, .detail = LLVMOr},
    {SpvOpAll, any_or_all, .detail = LLVMAnd},
    {0},
};
