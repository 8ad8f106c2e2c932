#include "compiler/passes/checks/expose.h"

#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"

#include <string.h>

static void copy_argument(LLVMValueRef call, unsigned index, LLVMTypeRef type)
{
    LLVMValueRef source = LLVMGetOperand(call, index);
    if (LLVMIsAAllocaInst(source) && LLVMGetAllocatedType(source) == type)
        return;
    build_before(call);
    LLVMValueRef copy = build_variable(type);
    LLVMAttributeRef alignment = LLVMGetEnumAttributeAtIndex(
        ir_callee(call), index + 1, LLVMGetEnumAttributeKindForName("align", strlen("align")));
    if (alignment && LLVMGetEnumAttributeValue(alignment) > LLVMGetAlignment(copy))
        LLVMSetAlignment(copy, (unsigned)LLVMGetEnumAttributeValue(alignment));
    LLVMBuildMemCpy(ir.builder, copy, 1, source, 1, build_i64((int64_t)ir_size(type)));
    LLVMSetOperand(call, index, LLVMBuildPointerCast(ir.builder, copy, LLVMTypeOf(source), ""));
}

void expose_argument_copies(LLVMValueRef function)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, call, instructions)
        for (unsigned i = 0; ir_callee(call) && i < LLVMGetNumArgOperands(call); i++) {
            LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(ir_callee(call), i + 1, kind);
            if (by_value)
                copy_argument(call, i, LLVMGetTypeAttributeValue(by_value));
        }
}

static bool is_plain_pointer_variable(LLVMValueRef variable, const struct list *users)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    LIST_EACH (LLVMValueRef, user, *users) {
        bool is_access = (LLVMIsALoadInst(user) || LLVMIsAStoreInst(user)) &&
                         ir_access_type(user) == type &&
                         (LLVMIsALoadInst(user) || LLVMGetOperand(user, 0) != variable);
        if (!is_access && !ir_calls_intrinsic(user, "llvm.lifetime"))
            return false;
    }
    return ir_is_pointer(type);
}

static void add_shadow(LLVMValueRef variable, const struct list *users)
{
    build_after(variable);
    LLVMValueRef shadow = build_zeroed_variable(LLVMGetAllocatedType(variable));
    LIST_EACH (LLVMValueRef, user, *users) {
        build_after(user);
        if (LLVMIsAStoreInst(user))
            build_write(shadow, LLVMGetOperand(user, 0));
        if (!LLVMIsALoadInst(user))
            continue;
        LLVMValueRef written = build_read(shadow), read = build_read(variable);
        LLVMReplaceAllUsesWith(
            user, build_advance(written, LLVMBuildPtrDiff2(ir.builder, ir.i8, read, written, "")));
    }
}

void expose_pointer_variables(struct kernel *kernel, LLVMValueRef function)
{
    struct list instructions = ir_instructions(function), pins = {0};
    LIST_EACH (LLVMValueRef, variable, instructions) {
        if (!LLVMIsAAllocaInst(variable))
            continue;
        struct list users = ir_users(variable);
        if (is_plain_pointer_variable(variable, &users))
            add_shadow(variable, &users);
        build_after(variable);
        list_add(&pins, build_cast(LLVMPtrToInt, variable,
                                   ir.i64)); // so that only the shadows leave memory
    }
    run_llvm(kernel, function, "mem2reg,loop-simplify");
    LIST_EACH (LLVMValueRef, pin, pins)
        LLVMInstructionEraseFromParent(pin);
}

static LLVMValueRef member_read_by(const struct kernel *kernel, LLVMValueRef load)
{
    LLVMValueRef address = ir_address(load);
    int64_t offset = 0;
    for (; ir_opcode(address) == LLVMGetElementPtr || ir_opcode(address) == LLVMAddrSpaceCast;
         address = LLVMGetOperand(address, 0)) {
        if (ir_opcode(address) == LLVMAddrSpaceCast)
            continue;
        struct ir_offsets step = ir_gep_offsets(address);
        if (step.count)
            return NULL;
        offset += step.offset;
    }
    const struct weft_argument_info *arguments = kernel->info->arguments;
    for (unsigned i = kernel->info->given_count; i < kernel->info->argument_count; i++)
        if (address == LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK) &&
            offset == arguments[arguments[i].holder].offset + arguments[i].holder_offset)
            return LLVMGetParam(kernel->function, PARAMETER_FIRST_ARGUMENT + i);
    return NULL;
}

void expose_member_pointers(const struct kernel *kernel)
{
    // Otherwise program/member_pointers.c has already replaced every load.
    if (!kernel->info->uses_stored_pointers)
        return;
    struct list instructions = ir_instructions(kernel->function);
    LIST_EACH (LLVMValueRef, read, instructions) {
        LLVMValueRef load = ir_opcode(read) == LLVMIntToPtr ? LLVMGetOperand(read, 0) : read;
        if (!ir_is_pointer(LLVMTypeOf(read)) || !LLVMIsALoadInst(load) ||
            ir_size(LLVMTypeOf(load)) != sizeof(uint64_t))
            continue;
        LLVMValueRef member = member_read_by(kernel, load);
        build_before(read);
        if (member)
            edit_replace(read, LLVMBuildPointerCast(ir.builder, member, LLVMTypeOf(read), ""));
    }
}
