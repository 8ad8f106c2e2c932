// Needs an inlined kernel. Leaves each access through a generic pointer as an access to a named
// address space, which later passes know more about, if every way to compute the pointer starts
// from a cast out of that one space. A pointer that is loaded, or chosen between two spaces, stays
// generic.
//
//     int *p = &tile[i];      // generic, from local memory
//     atomic_fetch_add(p, 1);
//     // becomes an atomic on a `local int *`, which needs no lock
//
// Before inlining, pass_answer_space_queries folds to_global() and the like where the same holds
// within the calling function. SYCL has one at nearly every access through a multi_ptr.
#include "compiler/builtins/expand/site.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/prepare/passes.h"

#define UNKNOWN_SPACE (-1)

struct pointer {
    LLVMValueRef generic, named;
    int space; // UNKNOWN_SPACE until an input tells, and IR_GENERIC once two disagree
};

struct pointers {
    struct list all;
    struct map by_value;
};

static bool is_generic(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return ir_is_pointer(type) && LLVMGetPointerAddressSpace(type) == IR_GENERIC;
}

static int space_of(const struct pointers *pointers, LLVMValueRef value)
{
    const struct pointer *pointer = map_get(&pointers->by_value, value);
    if (pointer)
        return pointer->space;
    if (ir_operation(value) == LLVMAddrSpaceCast)
        return (int)LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(value, 0)));
    if (ir_operation(value) == LLVMGetElementPtr)
        return space_of(pointers, LLVMGetOperand(value, 0));
    return LLVMIsUndef(value) ? UNKNOWN_SPACE : IR_GENERIC;
}

static bool learn(const struct pointers *pointers, struct pointer *pointer)
{
    int before = pointer->space;
    for (unsigned i = 0; i < ir_operand_count(pointer->generic); i++) {
        LLVMValueRef input = LLVMGetOperand(pointer->generic, i);
        int space = is_generic(input) ? space_of(pointers, input) : UNKNOWN_SPACE;
        if (space != UNKNOWN_SPACE && space != pointer->space)
            pointer->space = pointer->space == UNKNOWN_SPACE ? space : IR_GENERIC;
    }
    return pointer->space != before;
}

static struct pointers infer(const struct list *instructions)
{
    struct pointers pointers = {0};
    LIST_EACH (LLVMValueRef, instruction, *instructions) {
        LLVMOpcode opcode = ir_opcode(instruction);
        if (!is_generic(instruction) ||
            (opcode != LLVMGetElementPtr && opcode != LLVMPHI && opcode != LLVMSelect))
            continue;
        struct pointer *pointer = SCRATCH_NEW(struct pointer, 1);
        *pointer = (struct pointer){instruction, NULL, UNKNOWN_SPACE};
        list_add(&pointers.all, pointer);
        map_put(&pointers.by_value, instruction, pointer);
    }
    for (bool changed = true; changed;) {
        changed = false;
        LIST_EACH (struct pointer *, pointer, pointers.all)
            changed |= learn(&pointers, pointer);
    }
    return pointers;
}

static bool is_named(int space)
{
    return space != UNKNOWN_SPACE && space != IR_GENERIC;
}

static LLVMValueRef named_form(const struct pointers *pointers, LLVMValueRef value, int space);

static LLVMValueRef rebuild(const struct pointers *pointers, LLVMValueRef value, int space)
{
    unsigned count = LLVMGetNumOperands(value);
    LLVMValueRef *inputs = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef input = LLVMGetOperand(value, i);
        inputs[i] = is_generic(input) ? named_form(pointers, input, space) : input;
    }
    if (LLVMIsAInstruction(value))
        build_before(value);
    if (ir_opcode(value) == LLVMSelect)
        return build_select(inputs[0], inputs[1], inputs[2]);
    return LLVMBuildGEPWithNoWrapFlags(ir.builder, LLVMGetGEPSourceElementType(value), inputs[0],
                                       inputs + 1, count - 1, "", LLVMGEPGetNoWrapFlags(value));
}

static LLVMValueRef named_form(const struct pointers *pointers, LLVMValueRef value, int space)
{
    LLVMTypeRef type = LLVMPointerTypeInContext(ir.context, space);
    struct pointer *pointer = map_get(&pointers->by_value, value);
    if (space_of(pointers, value) == UNKNOWN_SPACE)
        return LLVMGetUndef(type);
    if (ir_operation(value) == LLVMAddrSpaceCast)
        return LLVMGetOperand(value, 0);
    if (!pointer)
        return rebuild(pointers, value, space);
    if (pointer->named)
        return pointer->named;
    if (!LLVMIsAPHINode(value))
        return pointer->named = rebuild(pointers, value, space);
    build_before(value);
    return pointer->named = LLVMBuildPhi(ir.builder, type, "");
}

static void complete_phi(const struct pointers *pointers, const struct pointer *phi)
{
    LLVMValueRef named = named_form(pointers, phi->generic, phi->space);
    for (unsigned i = 0; i < LLVMCountIncoming(phi->generic); i++) {
        LLVMValueRef input =
            named_form(pointers, LLVMGetIncomingValue(phi->generic, i), phi->space);
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi->generic, i);
        LLVMAddIncoming(named, &input, &from, 1);
    }
}

static void name_spaces(const struct kernel *kernel, LLVMValueRef function)
{
    struct list instructions = ir_instructions(function);
    struct pointers pointers = infer(&instructions);
    LIST_EACH (const struct pointer *, pointer, pointers.all) {
        if (is_named(pointer->space) && LLVMIsAPHINode(pointer->generic))
            complete_phi(&pointers, pointer);
        else if (is_named(pointer->space))
            named_form(&pointers, pointer->generic, pointer->space);
    }
    LIST_EACH (LLVMValueRef, access, instructions) {
        LLVMValueRef address = ir_address(access);
        if (!address || !is_generic(address) || !is_named(space_of(&pointers, address)))
            continue;
        LLVMSetOperand(access, ir_opcode(access) == LLVMStore,
                       named_form(&pointers, address, space_of(&pointers, address)));
        kernel_note(kernel, WEFT_OPT_ADDRESS_SPACES);
    }
    // Other users get a cast, so that no loop carries both forms.
    LIST_EACH (const struct pointer *, pointer, pointers.all) {
        if (!pointer->named)
            continue;
        build_after(pointer->generic);
        edit_replace(pointer->generic,
                     build_cast(LLVMAddrSpaceCast, pointer->named, LLVMTypeOf(pointer->generic)));
    }
}

static bool has_generic_access(LLVMValueRef function)
{
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            if (ir_address(instruction) && is_generic(ir_address(instruction)))
                return true;
    return false;
}

void pass_name_address_spaces(struct kernel *kernel)
{
    EACH_FUNCTION (function) {
        // A pointer in a struct is a value once the struct's own accesses are to private memory.
        for (int round = 0; round < 2 && has_generic_access(function); round++) {
            run_llvm(kernel, function, "unreachableblockelim,sroa");
            name_spaces(kernel, function);
        }
    }
}

static void answer_queries(struct kernel *kernel, LLVMValueRef query, int asked)
{
    struct list functions = {0}, calls = ir_users(query);
    struct map seen = {0};
    LIST_EACH (LLVMValueRef, call, calls)
        if (ir_callee(call) == query)
            list_add_once(&functions, &seen,
                          LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)));
    LIST_EACH (LLVMValueRef, function, functions) {
        run_llvm(kernel, function, "unreachableblockelim,mem2reg");
        struct list instructions = ir_instructions(function);
        struct pointers pointers = infer(&instructions);
        LIST_EACH (LLVMValueRef, call, instructions) {
            int space = ir_callee(call) == query ? space_of(&pointers, LLVMGetOperand(call, 0))
                                                 : IR_GENERIC;
            if (!is_named(space) || space == IR_CONSTANT)
                continue;
            build_before(call);
            edit_replace(
                call, space == asked
                          ? build_cast(LLVMAddrSpaceCast, LLVMGetOperand(call, 0), LLVMTypeOf(call))
                          : LLVMConstNull(LLVMTypeOf(call)));
        }
    }
}

void pass_answer_space_queries(struct kernel *kernel)
{
    static const char *const names[] = {[IR_PRIVATE] = SITE_LIBRARY_PREFIX "__to_private",
                                        [IR_GLOBAL] = SITE_LIBRARY_PREFIX "__to_global",
                                        [IR_LOCAL] = SITE_LIBRARY_PREFIX "__to_local"};
    for (int space = IR_PRIVATE; space <= IR_LOCAL; space++) {
        LLVMValueRef query = names[space] ? LLVMGetNamedFunction(ir.module, names[space]) : NULL;
        if (query)
            answer_queries(kernel, query, space);
    }
}
