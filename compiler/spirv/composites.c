// Building and taking apart vectors, arrays and structs.
#include "compiler/spirv/newer.h"
#include "compiler/spirv/reader.h"

// The most that one instruction may move one by one. No instruction can list more than this, but a
// null or undefined value stands for any number.
#define MAX_PARTS UINT16_MAX

// Of a vector, array or struct. Any other type has none.
static uint64_t part_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    case LLVMArrayTypeKind:
        return LLVMGetArrayLength2(type);
    case LLVMStructTypeKind:
        return LLVMCountStructElementTypes(type);
    default:
        return 0;
    }
}

static LLVMTypeRef part_type(const struct spirv_step *step, LLVMTypeRef type, unsigned index)
{
    spirv_require(step, index < part_count(type));
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                       : LLVMGetElementType(type);
}

static LLVMValueRef get_part(const struct spirv_step *step, LLVMValueRef whole, unsigned index)
{
    spirv_require(step, index < part_count(LLVMTypeOf(whole)));
    if (ir_is_vector(LLVMTypeOf(whole)))
        return spirv_component(step, whole, index);
    return LLVMBuildExtractValue(step->builder, whole, index, "");
}

static void check_parts(const struct spirv_step *step, uint64_t count)
{
    if (count > MAX_PARTS)
        spirv_fail(step->reader, "the value passes the limit of %d parts", MAX_PARTS);
}

static LLVMValueRef set_part(const struct spirv_step *step, LLVMValueRef whole, unsigned index,
                             LLVMValueRef part)
{
    part = spirv_as(step, part, part_type(step, LLVMTypeOf(whole), index));
    spirv_require(step, LLVMTypeOf(part) == part_type(step, LLVMTypeOf(whole), index));
    check_parts(step, part_count(LLVMTypeOf(whole)));
    if (ir_is_vector(LLVMTypeOf(whole)))
        return LLVMBuildInsertElement(step->builder, whole, part, spirv_int(step->reader, index),
                                      "");
    return LLVMBuildInsertValue(step->builder, whole, part, index, "");
}

static LLVMValueRef construct_vector(const struct spirv_step *step)
{
    LLVMValueRef components[SPIRV_MAX_COMPONENTS];
    unsigned width = 0;
    for (unsigned i = 0; i < step->instruction->count; i++) {
        LLVMValueRef piece = spirv_operand(step, i);
        for (unsigned j = 0; j < ir_element_count(LLVMTypeOf(piece)); j++) {
            spirv_require(step, width < SPIRV_MAX_COMPONENTS);
            components[width++] = spirv_component(step, piece, j);
        }
    }
    spirv_require(step, width == ir_element_count(step->type));
    return spirv_join(step, components, width);
}

// An array or a struct.
static LLVMValueRef assemble(const struct spirv_step *step, LLVMTypeRef type, LLVMValueRef *parts)
{
    unsigned count = part_count(type);
    bool is_constant = true;
    for (unsigned i = 0; i < count; i++) {
        parts[i] = spirv_as_stored(step, parts[i]);
        spirv_require(step, LLVMTypeOf(parts[i]) == part_type(step, type, i));
        is_constant &= LLVMIsConstant(parts[i]);
    }
    // Part by part, a large table would take quadratic time.
    if (is_constant)
        return LLVMGetTypeKind(type) == LLVMArrayTypeKind
                   ? LLVMConstArray2(LLVMGetElementType(type), parts, count)
                   : LLVMConstNamedStruct(type, parts, count);
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < count; i++)
        whole = set_part(step, whole, i, parts[i]);
    return whole;
}

static LLVMValueRef construct(const struct spirv_step *step)
{
    LLVMTypeKind kind = LLVMGetTypeKind(step->type);
    if (kind == LLVMVectorTypeKind)
        return construct_vector(step);
    unsigned count = step->instruction->count;
    spirv_require(step, (kind == LLVMArrayTypeKind || kind == LLVMStructTypeKind) &&
                            LLVMTypeIsSized(step->type) && count == part_count(step->type));
    LLVMValueRef *parts = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        parts[i] = spirv_operand(step, i);
    return assemble(step, step->type, parts);
}

static bool reads_item_query(const struct spirv_step *step)
{
    const struct spirv_entry *whole = spirv_entry(step->reader, spirv_word(step, 0));
    return spirv_is_item_query(step->reader, whole->definition);
}

static LLVMValueRef extract(const struct spirv_step *step)
{
    if (reads_item_query(step))
        return spirv_item_query(step, spirv_word(step, 0),
                                spirv_int(step->reader, spirv_word(step, 1)));
    LLVMValueRef value = spirv_operand(step, 0);
    for (unsigned i = 1; i < step->instruction->count; i++)
        value = get_part(step, value, spirv_word(step, i));
    return spirv_as(step, value, step->type);
}

// The operands from `next` on lead to the part.
static LLVMValueRef insert_within(const struct spirv_step *step, LLVMValueRef whole, unsigned next)
{
    unsigned index = spirv_word(step, next);
    LLVMValueRef part = next + 1 < step->instruction->count
                            ? insert_within(step, get_part(step, whole, index), next + 1)
                            : spirv_operand(step, 0);
    return set_part(step, whole, index, part);
}

static LLVMValueRef insert(const struct spirv_step *step)
{
    return insert_within(step, spirv_operand(step, 1), 2);
}

static LLVMValueRef extract_dynamic(const struct spirv_step *step)
{
    LLVMValueRef index = spirv_resized_operand(step, 1, 32);
    if (reads_item_query(step))
        return spirv_item_query(step, spirv_word(step, 0), index);
    return LLVMBuildExtractElement(step->builder, spirv_operand(step, 0), index, "");
}

static LLVMValueRef insert_dynamic(const struct spirv_step *step)
{
    return LLVMBuildInsertElement(step->builder, spirv_operand(step, 0), spirv_operand(step, 1),
                                  spirv_operand_of(step, 2, LLVMIntegerTypeKind), "");
}

// LLVM's shuffle needs two vectors of one width. It finds those in the components again.
static LLVMValueRef shuffle(const struct spirv_step *step)
{
    LLVMValueRef first = spirv_operand(step, 0);
    LLVMValueRef second = spirv_operand(step, 1);
    unsigned first_width = ir_element_count(LLVMTypeOf(first));
    unsigned width = ir_element_count(step->type);
    LLVMValueRef components[SPIRV_MAX_COMPONENTS];
    for (unsigned i = 0; i < width; i++) {
        uint32_t index = spirv_word(step, 2 + i);
        components[i] = index == UINT32_MAX   ? LLVMGetUndef(ir_element_type(step->type))
                        : index < first_width ? spirv_component(step, first, index)
                                              : spirv_component(step, second, index - first_width);
    }
    return spirv_join(step, components, width);
}

// The two types differ at most in which of their structs are packed.
static LLVMValueRef copy_as(const struct spirv_step *step, LLVMValueRef value, LLVMTypeRef type,
                            uint64_t *moved)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMTypeOf(value) == type || (kind != LLVMArrayTypeKind && kind != LLVMStructTypeKind))
        return value;
    spirv_require(step, LLVMTypeIsSized(type));
    *moved += part_count(type);
    check_parts(step, *moved);
    LLVMValueRef *parts = SCRATCH_NEW(LLVMValueRef, part_count(type));
    for (unsigned i = 0; i < part_count(type); i++)
        parts[i] = copy_as(step, get_part(step, value, i), part_type(step, type, i), moved);
    return assemble(step, type, parts);
}

static LLVMValueRef copy(const struct spirv_step *step)
{
    return copy_as(step, spirv_operand(step, 0), step->type, &(uint64_t){0});
}

// Nothing is contracted across a freeze.
static LLVMValueRef keep_apart(const struct spirv_step *step)
{
    return LLVMBuildFreeze(step->builder, spirv_operand(step, 0), "");
}

static LLVMValueRef choose(const struct spirv_step *step)
{
    LLVMValueRef condition = spirv_operand(step, 0);
    LLVMValueRef chosen = spirv_operand(step, 1);
    LLVMValueRef other = spirv_operand(step, 2);
    unsigned width = ir_element_count(LLVMTypeOf(condition));
    spirv_require(step, ir_element_bits(LLVMTypeOf(condition)) == 1 &&
                            (width == 1 || width == ir_element_count(LLVMTypeOf(chosen))) &&
                            LLVMTypeOf(chosen) == LLVMTypeOf(other));
    return LLVMBuildSelect(step->builder, condition, chosen, other, "");
}

const struct spirv_rule spirv_composite_rules[] = {
    {SpvOpConstantComposite, .translate = construct},
    {SpvOpSpecConstantComposite, .translate = construct},
    {SpvOpCompositeConstruct, .translate = construct},
    {SpvOpCompositeExtract, .translate = extract},
    {SpvOpCompositeInsert, .translate = insert},
    {SpvOpVectorExtractDynamic, .translate = extract_dynamic},
    {SpvOpVectorInsertDynamic, .translate = insert_dynamic},
    {SpvOpVectorShuffle, .translate = shuffle},
    {SpvOpCopyObject, .translate = copy},
    {SpvOpCopyLogical, .translate = copy},
    {SpvOpExpectKHR, .translate = copy},
    {(SpvOp)SPIRV_OP_ARITHMETIC_FENCE, .translate = keep_apart},
    {SpvOpSelect, .translate = choose},
    {0},
};
