// Blocks, branches and phis. A block of the module is one block in LLVM.
#include "compiler/spirv/reader.h"

static LLVMBasicBlockRef block_of(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_entry *entry = spirv_entry(reader, id);
    if (entry->definition->opcode != SpvOpLabel || entry->owner != reader->function)
        spirv_fail(reader, "%%%u is not a block of this function", id);
    return LLVMValueAsBasicBlock(entry->value);
}

static LLVMBasicBlockRef target(const struct spirv_step *step, unsigned index)
{
    return block_of(step->reader, spirv_word(step, index));
}

static LLVMValueRef start_block(const struct spirv_step *step)
{
    LLVMPositionBuilderAtEnd(step->builder, block_of(step->reader, step->instruction->result));
    return NULL;
}

static LLVMValueRef jump(const struct spirv_step *step)
{
    return LLVMBuildBr(step->builder, target(step, 0));
}

static LLVMValueRef branch(const struct spirv_step *step)
{
    return LLVMBuildCondBr(step->builder, spirv_operand(step, 0), target(step, 1), target(step, 2));
}

static LLVMValueRef branch_by_value(const struct spirv_step *step)
{
    LLVMValueRef selector = spirv_operand_of(step, 0, LLVMIntegerTypeKind);
    unsigned bits = ir_element_bits(LLVMTypeOf(selector));
    unsigned stride = bits > 32 ? 3 : 2;
    unsigned count = step->instruction->count;
    LLVMValueRef choice = LLVMBuildSwitch(step->builder, selector, target(step, 1), count / stride);
    for (unsigned i = 2; i < count; i += stride) {
        uint64_t number =
            spirv_word(step, i) | (bits > 32 ? (uint64_t)spirv_word(step, i + 1) << 32 : 0);
        number &= UINT64_MAX >> (64 - bits);
        LLVMAddCase(choice, LLVMConstInt(LLVMTypeOf(selector), number, false),
                    target(step, i + stride - 1));
    }
    return choice;
}

static LLVMValueRef leave(const struct spirv_step *step)
{
    return step->instruction->count ? LLVMBuildRet(step->builder, spirv_operand(step, 0))
                                    : LLVMBuildRetVoid(step->builder);
}

static LLVMValueRef end_nowhere(const struct spirv_step *step)
{
    return LLVMBuildUnreachable(step->builder);
}

static LLVMValueRef start_phi(const struct spirv_step *step)
{
    spirv_require(step, LLVMTypeIsSized(step->type));
    list_add(&step->reader->phis, (void *)step->instruction);
    return LLVMBuildPhi(step->builder, step->type, "");
}

// SPIR-V names a predecessor once, and LLVM once for each edge.
static void complete_phi(struct spirv_reader *reader, const struct spirv_instruction *instruction)
{
    reader->current = instruction;
    LLVMValueRef phi = spirv_value(reader, instruction->result);
    struct map seen = {0};
    for (unsigned i = 0; i + 1 < instruction->count; i += 2) {
        LLVMValueRef value = spirv_value(reader, instruction->words[i]);
        LLVMBasicBlockRef from = block_of(reader, instruction->words[i + 1]);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(from);
        if (!branch || !map_mark(&seen, from))
            continue;
        for (unsigned j = 0; j < LLVMGetNumSuccessors(branch); j++)
            if (LLVMGetSuccessor(branch, j) == LLVMGetInstructionParent(phi))
                LLVMAddIncoming(phi, &value, &from, 1);
    }
}

void spirv_complete_phis(struct spirv_reader *reader)
{
    LIST_EACH (const struct spirv_instruction *, phi, reader->phis)
        complete_phi(reader, phi);
    reader->phis.count = 0;
}

const struct spirv_rule spirv_control_rules[] = {
    {SpvOpLabel, .translate = start_block},
    {SpvOpBranch, .translate = jump},
    {SpvOpBranchConditional, .translate = branch},
    {SpvOpSwitch, .translate = branch_by_value},
    {SpvOpReturn, .translate = leave},
    {SpvOpReturnValue, .translate = leave},
    {SpvOpUnreachable, .translate = end_nowhere},
    {SpvOpPhi, .translate = start_phi},
    {0},
};
