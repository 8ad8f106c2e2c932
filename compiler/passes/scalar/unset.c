// pass_fill_unset needs the front end's module, and leaves no private variable that can be read
// before it is written. pass_drop_fills needs a simplified kernel, and leaves the item function's
// large arrays unfilled: no pass may run SROA or InstCombine on it again until they are placed.
//
//     int found; if (hit) found = i;
//     // becomes
//     int found = 0; if (hit) found = i;
#include "compiler/passes/scalar/unset.h"

#include "compiler/ir/build.h"
#include "compiler/passes/scalar/passes.h"

#define UNKNOWN_BYTE "weft.unset"

enum { ZEROED_BYTES = 64, LOOK_AHEAD = 32 };

// The low byte of an address that is never defined.
static LLVMValueRef unknown_byte(void)
{
    LLVMValueRef symbol = LLVMGetNamedGlobal(ir.module, UNKNOWN_BYTE);
    if (!symbol) {
        symbol = LLVMAddGlobal(ir.module, ir.i8, UNKNOWN_BYTE);
        LLVMSetLinkage(symbol, LLVMExternalWeakLinkage);
    }
    return LLVMConstPtrToInt(symbol, ir.i8);
}

bool unset_is_fill(LLVMValueRef instruction)
{
    return ir_calls_intrinsic(instruction, "llvm.memset") &&
           LLVMGetNamedGlobal(ir.module, UNKNOWN_BYTE) &&
           LLVMGetOperand(instruction, 1) == unknown_byte();
}

// Most variables have an initialiser, and a fill would only slow the passes that remove it.
static bool is_set_at_once(LLVMValueRef variable, LLVMValueRef from)
{
    for (unsigned step = 0; from && step < LOOK_AHEAD; from = LLVMGetNextInstruction(from), step++)
        for (unsigned i = 0; i < ir_operand_count(from); i++)
            if (LLVMGetOperand(from, i) == variable)
                return ir_opcode(from) == LLVMStore && i == 1 &&
                       ir_access_type(from) == LLVMGetAllocatedType(variable);
    return false;
}

static void fill_before(const struct kernel *kernel, LLVMValueRef variable, LLVMValueRef position)
{
    if (is_set_at_once(variable, position))
        return;
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    uint64_t size = ir_size(type);
    build_before(position);
    LLVMValueRef fill;
    if (!ir_is_aggregate(type))
        fill = build_store(LLVMConstNull(type), variable, LLVMGetAlignment(variable));
    else
        fill = LLVMBuildMemSet(ir.builder, variable,
                               size <= ZEROED_BYTES ? LLVMConstNull(ir.i8) : unknown_byte(),
                               build_i64((int64_t)size), LLVMGetAlignment(variable));
    if (kernel->variant->checks)
        ir_add_tag(fill, IR_FILL_TAG);
}

static void fill(const struct kernel *kernel, LLVMValueRef variable, LLVMValueRef after_variables)
{
    bool has_lifetime = false;
    struct list users = ir_users(variable);
    LIST_EACH (LLVMValueRef, user, users) {
        if (!ir_calls_intrinsic(user, "llvm.lifetime.start"))
            continue;
        fill_before(kernel, variable, LLVMGetNextInstruction(user));
        has_lifetime = true;
    }
    if (!has_lifetime)
        fill_before(kernel, variable, after_variables);
}

void pass_fill_unset(struct kernel *kernel)
{
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LLVMValueRef after_variables = NULL;
        for (unsigned i = instructions.count; i-- > 0;) {
            if (LLVMIsAAllocaInst(instructions.items[i]))
                fill(kernel, instructions.items[i], after_variables);
            else
                after_variables = instructions.items[i];
        }
    }
}

// What is left of the fills elsewhere, in values and in functions that stay calls, becomes zero.
void pass_drop_fills(struct kernel *kernel)
{
    LLVMValueRef symbol = LLVMGetNamedGlobal(ir.module, UNKNOWN_BYTE);
    if (!symbol)
        return;
    struct list instructions = ir_instructions(kernel->function);
    LIST_EACH (LLVMValueRef, instruction, instructions)
        if (unset_is_fill(instruction))
            LLVMInstructionEraseFromParent(instruction);
    LLVMReplaceAllUsesWith(symbol, LLVMConstNull(LLVMTypeOf(symbol)));
    LLVMDeleteGlobal(symbol);
}
