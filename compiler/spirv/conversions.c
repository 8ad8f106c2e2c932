// Conversions between numbers, between pointers, and from one to the other.
#include "compiler/builtins/signature.h"
#include "compiler/spirv/reader.h"

const char *spirv_rounding_suffix(const struct spirv_step *step, uint32_t mode)
{
    static const char *const suffixes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
    spirv_require(step, mode <= SpvFPRoundingModeRTN);
    return suffixes[mode];
}

static LLVMValueRef build_plain(const struct spirv_step *step, LLVMValueRef value)
{
    char from = step->rule->kinds[0];
    char to = step->rule->kinds[1];
    if (from == 'f' && to == 'f')
        return LLVMBuildFPCast(step->builder, value, step->type, "");
    if (from != 'f' && to != 'f')
        return LLVMBuildIntCast2(step->builder, value, step->type, from == 's', "");
    LLVMOpcode opcode = from == 's'   ? LLVMSIToFP
                        : from == 'u' ? LLVMUIToFP
                        : to == 's'   ? LLVMFPToSI
                                      : LLVMFPToUI;
    return LLVMBuildCast(step->builder, opcode, value, step->type, "");
}

// The rule's kinds are those of the operand and the result, with f for real.
static LLVMValueRef convert_number(const struct spirv_step *step)
{
    const char *kinds = step->rule->kinds;
    LLVMValueRef value = spirv_operand(step, 0);
    LLVMTypeRef from = LLVMTypeOf(value);
    spirv_require(step, ir_element_bits(from) && ir_is_floating(from) == (kinds[0] == 'f') &&
                            ir_element_bits(step->type) &&
                            ir_is_floating(step->type) == (kinds[1] == 'f') &&
                            ir_element_count(from) == ir_element_count(step->type));
    const uint32_t *rounding = spirv_result_decoration(step, SpvDecorationFPRoundingMode);
    bool saturates =
        kinds[1] != 'f' &&
        (step->rule->detail || spirv_result_decoration(step, SpvDecorationSaturatedConversion));
    if (!rounding && !saturates)
        return build_plain(step, value);
    const char *name = scratch_format(
        "convert_%s%s%s", spirv_type_name(step->type, kinds[1] == 's'), saturates ? "_sat" : "",
        rounding ? spirv_rounding_suffix(step, *rounding) : "");
    return spirv_call(step, (struct spirv_call){
                                name, kinds[0] == 's' ? "s" : "u", {value}, .result = step->type});
}

static LLVMValueRef pointer_to_integer(const struct spirv_step *step)
{
    spirv_require(step, ir_is_integer(step->type));
    return LLVMBuildPtrToInt(step->builder, spirv_operand_of(step, 0, LLVMPointerTypeKind),
                             step->type, "");
}

static LLVMValueRef integer_to_pointer(const struct spirv_step *step)
{
    LLVMValueRef value = spirv_operand(step, 0);
    spirv_require(step, ir_is_pointer(step->type) && ir_is_integer(LLVMTypeOf(value)));
    return LLVMBuildIntToPtr(step->builder, value, step->type, "");
}

static LLVMValueRef cast_pointer(const struct spirv_step *step)
{
    spirv_require(step, ir_is_pointer(step->type));
    return LLVMBuildPointerCast(step->builder, spirv_operand_of(step, 0, LLVMPointerTypeKind),
                                step->type, "");
}

static unsigned total_bits(LLVMTypeRef type)
{
    return ir_is_pointer(type) ? 64 : ir_element_bits(type) * ir_element_count(type);
}

static LLVMValueRef cast_bits(const struct spirv_step *step)
{
    LLVMValueRef value = spirv_operand(step, 0);
    LLVMTypeRef from = LLVMTypeOf(value);
    if (from == step->type || (ir_is_pointer(from) && ir_is_pointer(step->type)))
        return value;
    spirv_require(step, total_bits(from) && total_bits(from) == total_bits(step->type));
    LLVMTypeRef address = LLVMInt64TypeInContext(step->reader->context);
    if (ir_is_pointer(from))
        value = LLVMBuildPtrToInt(step->builder, value, address, "");
    if (!ir_is_pointer(step->type))
        return LLVMBuildBitCast(step->builder, value, step->type, "");
    return LLVMBuildIntToPtr(step->builder, LLVMBuildBitCast(step->builder, value, address, ""),
                             step->type, "");
}

// Gives null unless the generic operand points into that space.
static LLVMValueRef build_narrowing(const struct spirv_step *step, unsigned space)
{
    static const char *const symbols[SPACE_GENERIC + 1] = {[SPACE_PRIVATE] = "__to_private",
                                                           [SPACE_GLOBAL] = "__to_global",
                                                           [SPACE_LOCAL] = "__to_local"};
    LLVMValueRef pointer = spirv_operand(step, 0);
    LLVMTypeRef generic = LLVMPointerTypeInContext(step->reader->context, SPACE_GENERIC);
    spirv_require(step, symbols[space] && LLVMTypeOf(pointer) == generic);
    LLVMTypeRef result = LLVMPointerTypeInContext(step->reader->context, space);
    return spirv_call_symbol(step, symbols[space], LLVMFunctionType(result, &generic, 1, false),
                             &pointer, 1);
}

static LLVMValueRef narrow_pointer(const struct spirv_step *step)
{
    spirv_require(step, ir_is_pointer(step->type));
    return build_narrowing(step, LLVMGetPointerAddressSpace(step->type));
}

static LLVMValueRef pointer_semantics(const struct spirv_step *step)
{
    LLVMValueRef local = build_narrowing(step, SPACE_LOCAL);
    return LLVMBuildSelect(step->builder, LLVMBuildIsNotNull(step->builder, local, ""),
                           spirv_int(step->reader, SpvMemorySemanticsWorkgroupMemoryMask),
                           spirv_int(step->reader, SpvMemorySemanticsCrossWorkgroupMemoryMask), "");
}

const struct spirv_rule spirv_conversion_rules[] = {
    {SpvOpConvertFToU, convert_number, .kinds = "fu"},
    {SpvOpConvertFToS, convert_number, .kinds = "fs"},
    {SpvOpConvertSToF, convert_number, .kinds = "sf"},
    {SpvOpConvertUToF, convert_number, .kinds = "uf"},
    {SpvOpUConvert, convert_number, .kinds = "uu"},
    {SpvOpSConvert, convert_number, .kinds = "ss"},
    {SpvOpFConvert, convert_number, .kinds = "ff"},
    {SpvOpSatConvertSToU, convert_number, .detail = true, .kinds = "su"},
    {SpvOpSatConvertUToS, convert_number, .detail = true, .kinds = "us"},
    {SpvOpConvertPtrToU, .translate = pointer_to_integer},
    {SpvOpConvertUToPtr, .translate = integer_to_pointer},
    {SpvOpPtrCastToGeneric, .translate = cast_pointer},
    {SpvOpGenericCastToPtr, .translate = cast_pointer},
    {SpvOpGenericCastToPtrExplicit, .translate = narrow_pointer},
    {SpvOpGenericPtrMemSemantics, .translate = pointer_semantics},
    {SpvOpBitcast, .translate = cast_bits},
    {0},
};
