// Variables, addresses, loads, stores and copies.
#include "compiler/builtins/signature.h"
#include "compiler/spirv/reader.h"

#include <llvm-c/Target.h>
#include <sys/param.h>

struct access {
    unsigned alignment;
    bool is_volatile;
    unsigned end; // the index of the operand after these
};

static LLVMTargetDataRef layout(const struct spirv_step *step)
{
    return LLVMGetModuleDataLayout(step->reader->module);
}

static unsigned checked_alignment(struct spirv_reader *reader, uint64_t alignment)
{
    if (alignment & (alignment - 1) || alignment > UINT32_MAX)
        spirv_fail(reader, "the alignment %lu is not a power of two", alignment);
    return (unsigned)alignment;
}

unsigned spirv_alignment(struct spirv_reader *reader, uint32_t id)
{
    const uint32_t *literal = spirv_decoration(&reader->source, id, SpvDecorationAlignment);
    const uint32_t *named = spirv_decoration(&reader->source, id, SpvDecorationAlignmentId);
    // The constant may come later than what it decorates.
    const struct spirv_instruction *constant =
        named ? spirv_entry(reader, *named)->definition : NULL;
    if (constant && (constant->opcode == SpvOpConstant || constant->opcode == SpvOpSpecConstant))
        return checked_alignment(reader, constant->words[0]);
    return checked_alignment(reader, literal ? *literal : named ? spirv_number(reader, *named) : 0);
}

static unsigned variable_alignment(const struct spirv_step *step, LLVMTypeRef type)
{
    unsigned asked = spirv_alignment(step->reader, step->instruction->result);
    return MAX(asked, LLVMABIAlignmentOfType(layout(step), type));
}

static LLVMValueRef make_private(const struct spirv_step *step, LLVMTypeRef type,
                                 LLVMValueRef initial)
{
    const char *name = spirv_entry(step->reader, step->instruction->result)->name;
    LLVMValueRef variable = LLVMBuildAlloca(step->reader->entry, type, name ? name : "");
    LLVMSetAlignment(variable, variable_alignment(step, type));
    if (initial)
        LLVMBuildStore(step->builder, initial, variable);
    return variable;
}

static LLVMValueRef make_shared(const struct spirv_step *step, LLVMTypeRef type,
                                LLVMValueRef initial)
{
    unsigned space = LLVMGetPointerAddressSpace(step->type);
    if (space == SPACE_PRIVATE || space == SPACE_GENERIC)
        spirv_fail(step->reader, "a variable of this storage class must be a built-in one");
    if (initial && !LLVMIsConstant(initial))
        spirv_fail(step->reader, "the initial value is not known before the program runs");
    LLVMValueRef variable = LLVMAddGlobalInAddressSpace(step->reader->module, type, "", space);
    LLVMSetAlignment(variable, variable_alignment(step, type));
    LLVMSetGlobalConstant(variable, space == SPACE_CONSTANT ||
                                        (space == SPACE_GLOBAL &&
                                         spirv_result_decoration(step, SpvDecorationConstant)));
    LLVMSetInitializer(variable, space == SPACE_LOCAL ? LLVMGetUndef(type)
                                 : initial            ? initial
                                                      : LLVMConstNull(type));
    spirv_link(step->reader, step->instruction->result, variable);
    if (space != SPACE_LOCAL)
        spirv_show_to_host(step->reader, step->instruction->result, variable);
    return variable;
}

static LLVMValueRef make_variable(const struct spirv_step *step)
{
    uint32_t id = step->instruction->result;
    LLVMTypeRef type = spirv_pointee(step->reader, id);
    if (spirv_is_item_query(step->reader, step->instruction))
        return make_private(step, type, spirv_item_query(step, id, NULL));
    LLVMValueRef initial =
        step->instruction->count > 1 ? spirv_as_stored(step, spirv_operand(step, 1)) : NULL;
    spirv_require(step, !initial || LLVMTypeOf(initial) == type);
    return spirv_word(step, 0) == SpvStorageClassFunction ? make_private(step, type, initial)
                                                          : make_shared(step, type, initial);
}

// Reads the optional memory operands at `index`, for the pointer in the operand `pointer`.
static struct access read_access(const struct spirv_step *step, unsigned pointer, unsigned index)
{
    uint32_t mask = index < step->instruction->count ? spirv_word(step, index) : 0;
    uint32_t id = spirv_word(step, pointer);
    bool is_aligned = mask & SpvMemoryAccessAlignedMask;
    return (struct access){
        .alignment = is_aligned ? checked_alignment(step->reader, spirv_word(step, index + 1)) : 0,
        .is_volatile = mask & SpvMemoryAccessVolatileMask ||
                       spirv_decoration(&step->reader->source, id, SpvDecorationVolatile),
        .end = index + 1 + is_aligned + (unsigned)__builtin_popcount(mask & SPIRV_ALIAS_MASKS),
    };
}

static LLVMValueRef with_access(LLVMValueRef instruction, struct access access)
{
    if (access.alignment)
        LLVMSetAlignment(instruction, access.alignment);
    LLVMSetVolatile(instruction, access.is_volatile);
    return instruction;
}

static LLVMValueRef load(const struct spirv_step *step)
{
    if (spirv_is_item_query(step->reader, step->instruction))
        return spirv_item_query(step, step->instruction->result, NULL);
    LLVMValueRef pointer = spirv_operand_of(step, 0, LLVMPointerTypeKind);
    spirv_require(step, LLVMTypeIsSized(step->type));
    LLVMValueRef stored = LLVMBuildLoad2(step->builder, spirv_stored_type(step->type), pointer, "");
    return spirv_as(step, with_access(stored, read_access(step, 0, 1)), step->type);
}

static LLVMValueRef store(const struct spirv_step *step)
{
    LLVMValueRef pointer = spirv_operand_of(step, 0, LLVMPointerTypeKind);
    LLVMValueRef value = spirv_as_stored(step, spirv_operand(step, 1));
    return with_access(LLVMBuildStore(step->builder, value, pointer), read_access(step, 0, 2));
}

static LLVMValueRef copy(const struct spirv_step *step)
{
    bool is_sized = step->instruction->opcode == SpvOpCopyMemorySized;
    LLVMTypeRef type = is_sized ? NULL : spirv_pointee(step->reader, spirv_word(step, 0));
    LLVMValueRef size = is_sized ? spirv_resized_operand(step, 2, 64)
                                 : LLVMConstInt(LLVMInt64TypeInContext(step->reader->context),
                                                LLVMABISizeOfType(layout(step), type), false);
    unsigned natural = is_sized ? 1 : LLVMABIAlignmentOfType(layout(step), type);
    struct access target = read_access(step, 0, 2 + is_sized);
    struct access source =
        target.end < step->instruction->count ? read_access(step, 1, target.end) : target;
    LLVMValueRef target_pointer = spirv_operand_of(step, 0, LLVMPointerTypeKind);
    LLVMValueRef call = LLVMBuildMemCpy(step->builder, target_pointer,
                                        target.alignment ? target.alignment : natural,
                                        spirv_operand_of(step, 1, LLVMPointerTypeKind),
                                        source.alignment ? source.alignment : natural, size);
    if (target.is_volatile || source.is_volatile)
        LLVMSetOperand(call, 3, LLVMConstAllOnes(LLVMInt1TypeInContext(step->reader->context)));
    return call;
}

// Moves `type` on to the part that the index chooses.
static LLVMValueRef descend(const struct spirv_step *step, LLVMTypeRef *type, LLVMValueRef index)
{
    LLVMTypeKind kind = LLVMGetTypeKind(*type);
    if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        *type = LLVMGetElementType(*type);
        return index;
    }
    spirv_require(step, kind == LLVMStructTypeKind && LLVMIsAConstantInt(index) &&
                            LLVMConstIntGetZExtValue(index) < LLVMCountStructElementTypes(*type));
    unsigned member = LLVMConstIntGetZExtValue(index);
    *type = LLVMStructGetTypeAtIndex(*type, member);
    return spirv_int(step->reader, member);
}

static LLVMValueRef access_chain(const struct spirv_step *step)
{
    SpvOp opcode = step->instruction->opcode;
    bool has_element = opcode == SpvOpPtrAccessChain || opcode == SpvOpInBoundsPtrAccessChain;
    LLVMTypeRef pointee = spirv_pointee(step->reader, spirv_word(step, 0));
    LLVMValueRef *indices = SCRATCH_NEW(LLVMValueRef, step->instruction->count);
    unsigned count = 0;
    if (!has_element)
        indices[count++] = spirv_int(step->reader, 0);
    LLVMTypeRef reached = pointee;
    for (unsigned i = 1; i < step->instruction->count; i++, count++) {
        LLVMValueRef index = spirv_operand(step, i);
        spirv_require(step, ir_is_integer(LLVMTypeOf(index)));
        indices[count] = count ? descend(step, &reached, index) : index;
    }
    return LLVMBuildGEPWithNoWrapFlags(step->builder, pointee, spirv_operand(step, 0), indices,
                                       count, "", step->rule->detail);
}

static LLVMValueRef compare_pointers(const struct spirv_step *step)
{
    LLVMValueRef left = spirv_operand_of(step, 0, LLVMPointerTypeKind);
    LLVMValueRef right = spirv_operand(step, 1);
    spirv_require(step, LLVMTypeOf(left) == LLVMTypeOf(right));
    if (step->rule->detail)
        return LLVMBuildICmp(step->builder, step->rule->detail, left, right, "");
    LLVMTypeRef element = spirv_pointee(step->reader, spirv_word(step, 0));
    return LLVMBuildIntCast2(step->builder,
                             LLVMBuildPtrDiff2(step->builder, element, left, right, ""), step->type,
                             true, "");
}

// LLVM marks only whole variables.
static LLVMValueRef mark_lifetime(const struct spirv_step *step)
{
    LLVMValueRef variable = spirv_operand(step, 0);
    uint32_t size = spirv_word(step, 1);
    if (!LLVMIsAAllocaInst(variable) ||
        (size && size != LLVMABISizeOfType(layout(step), LLVMGetAllocatedType(variable))))
        return NULL;
    LLVMTypeRef pointer = LLVMTypeOf(variable);
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(step->reader->context), &pointer, 1, false);
    return spirv_call_symbol(step, step->rule->name, type, &variable, 1);
}

static LLVMValueRef size_of(const struct spirv_step *step)
{
    LLVMTypeRef type = spirv_pointee(step->reader, spirv_word(step, 0));
    return spirv_int(step->reader, LLVMABISizeOfType(layout(step), type));
}

const struct spirv_rule spirv_memory_rules[] = {
    {SpvOpVariable, .translate = make_variable},
    {SpvOpLoad, .translate = load},
    {SpvOpStore, .translate = store},
    {SpvOpCopyMemory, .translate = copy},
    {SpvOpCopyMemorySized, .translate = copy},
    {SpvOpAccessChain, .translate = access_chain},
    {SpvOpPtrAccessChain, .translate = access_chain},
    {SpvOpInBoundsAccessChain, access_chain, .detail = LLVMGEPFlagInBounds},
    {SpvOpInBoundsPtrAccessChain, access_chain, .detail = LLVMGEPFlagInBounds},
    {SpvOpPtrEqual, compare_pointers, .detail = LLVMIntEQ},
    {SpvOpPtrNotEqual, compare_pointers, .detail = LLVMIntNE},
    {SpvOpPtrDiff, .translate = compare_pointers},
    {SpvOpLifetimeStart, mark_lifetime, .name = "llvm.lifetime.start.p0"},
    {SpvOpLifetimeStop, mark_lifetime, .name = "llvm.lifetime.end.p0"},
    {SpvOpSizeOf, .translate = size_of},
    {0},
};
