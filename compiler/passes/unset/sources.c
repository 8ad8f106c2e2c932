// Needs the front end's module with its unset variables filled, before anything is inlined or
// folded. In a variant that checks, leaves each fill with a value that says which variable it is,
// and a mark on what the library does with a value that is no use of it.
//
//     int found = 0;    // as pass_fill_unset leaves `int found;`
//     // becomes
//     int found = unset(0, "found");
#include "compiler/builtins/expand/site.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/passes/unset/marks.h"
#include "compiler/passes/unset/passes.h"

#include <string.h>

static LLVMValueRef describe(const char *name, LLVMValueRef place)
{
    struct bounds_site site = {0};
    if (place)
        site = bounds_site_of(place, WEFT_VIOLATION_READ);
    const char *file = site.file ? site.file : "";
    size_t length = strcspn(name, "."); // LLVM tells namesakes apart by a suffix
    size_t size = sizeof(struct marks_variable) + length + 1 + strlen(file) + 1;
    struct marks_variable *variable = scratch_allocate(size, 1);
    variable->line = site.line;
    memcpy(variable->texts, name, length);
    memcpy(variable->texts + length + 1, file, strlen(file) + 1);
    return build_table("weft.unset.variable", variable, size);
}

static void mark_operand(LLVMValueRef user, unsigned operand, LLVMValueRef description)
{
    LLVMValueRef value = LLVMGetOperand(user, operand);
    LLVMTypeRef type = LLVMTypeOf(value);
    char *spelling = LLVMPrintTypeToString(type);
    LLVMValueRef arguments[] = {LLVMIsUndef(value) ? LLVMConstNull(type) : value, description};
    build_before_use(user, operand);
    LLVMValueRef source =
        marks_build_call(scratch_format(MARKS_SOURCE ".%s", spelling), type, arguments, 2);
    LLVMDisposeMessage(spelling);
    marks_describe(ir_callee(source), 0);
    LLVMSetOperand(user, operand, source);
}

static void mark_fill(LLVMValueRef fill)
{
    bool is_store = LLVMIsAStoreInst(fill);
    LLVMValueRef start = LLVMGetPreviousInstruction(fill);
    while (start && !ir_calls_intrinsic(start, "llvm.lifetime.start"))
        start = ir_has_tag(start, IR_FILL_TAG) ? LLVMGetPreviousInstruction(start) : NULL;
    LLVMValueRef variable = LLVMGetOperand(fill, is_store);
    mark_operand(fill, !is_store, describe(ir_name(variable), start));
}

// Optimised SPIR-V has no variable, but an undefined operand. In a vector or a struct, that is only
// what it is built from, or padding.
static void mark_undefined(LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMInsertElement || opcode == LLVMInsertValue)
        return;
    for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        LLVMTypeRef type = LLVMTypeOf(operand);
        if (!LLVMIsUndef(operand) || LLVMIsPoison(operand) || ir_is_vector(type) ||
            ir_is_aggregate(type))
            continue;
        mark_operand(instruction, i, describe("", NULL));
        for (unsigned j = i + 1; opcode == LLVMPHI && j < LLVMCountIncoming(instruction); j++)
            if (LLVMGetIncomingBlock(instruction, j) == LLVMGetIncomingBlock(instruction, i))
                LLVMSetOperand(instruction, j, LLVMGetOperand(instruction, i));
    }
}

// A function such as sin() branches on its argument, whose result may never be used. An
// asynchronous copy moves padding too.
static void mark_library(LLVMValueRef function, const struct list *instructions)
{
    bool only_copies = strstr(ir_name(function), "copy_to_");
    LIST_EACH (LLVMValueRef, instruction, *instructions)
        if (LLVMIsATerminatorInst(instruction) || (only_copies && LLVMIsAStoreInst(instruction)))
            ir_add_tag(instruction, MARKS_NO_USE);
}

void pass_mark_unset_sources(struct kernel *kernel)
{
    if (!kernel->variant->checks)
        return;
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        if (site_is_in_library(function)) {
            mark_library(function, &instructions);
            continue;
        }
        LIST_EACH (LLVMValueRef, instruction, instructions) {
            if (ir_has_tag(instruction, IR_FILL_TAG))
                mark_fill(instruction);
            else
                mark_undefined(instruction);
        }
    }
}
