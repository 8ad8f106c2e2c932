#include "compiler/ir/pointers.h"

struct list pointers_sources(LLVMValueRef pointer)
{
    struct list sources = {0};
    LLVMOpcode opcode = ir_is_pointer(LLVMTypeOf(pointer)) ? ir_operation(pointer) : 0;
    if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze)
        list_add(&sources, LLVMGetOperand(pointer, 0));
    else if (opcode == LLVMPHI || opcode == LLVMSelect)
        for (unsigned i = opcode == LLVMSelect; i < ir_operand_count(pointer); i++)
            list_add(&sources, LLVMGetOperand(pointer, i));
    return sources;
}

struct list pointers_roots(LLVMValueRef pointer)
{
    struct list work = {0}, roots = {0};
    struct map seen = {0};
    list_add(&work, pointer);
    LIST_EACH (LLVMValueRef, derived, work) {
        if (!map_mark(&seen, derived))
            continue;
        struct list sources = pointers_sources(derived);
        LIST_EACH (LLVMValueRef, source, sources)
            list_add(&work, source);
        if (!sources.count)
            list_add(&roots, derived);
    }
    return roots;
}

static bool is_only_the_address(LLVMValueRef user, LLVMValueRef pointer)
{
    unsigned uses = 0;
    for (unsigned i = 0; ir_address(user) == pointer && i < ir_operand_count(user); i++)
        uses += LLVMGetOperand(user, i) == pointer;
    return uses == 1;
}

struct pointer_uses pointers_uses(LLVMValueRef root)
{
    struct pointer_uses uses = {0};
    struct map derived = {0};
    list_add(&uses.pointers, root);
    map_mark(&derived, root);
    LIST_EACH (LLVMValueRef, pointer, uses.pointers) {
        struct list users = ir_users(pointer);
        LIST_EACH (LLVMValueRef, user, users) {
            if (pointers_sources(user).count) {
                if (map_mark(&derived, user))
                    list_add(&uses.pointers, user);
            } else if (is_only_the_address(user, pointer)) {
                list_add(&uses.accesses, user);
            } else {
                list_add(&uses.others, user);
                uses.is_captured |= ir_opcode(user) != LLVMICmp && !ir_is_memory_copy(user) &&
                                    !ir_calls_intrinsic(user, "llvm.lifetime") &&
                                    !ir_calls_intrinsic(user, POINTERS_STRAY_READ);
            }
        }
    }
    for (unsigned i = 1; i < uses.pointers.count; i++) {
        struct list sources = pointers_sources(uses.pointers.items[i]);
        LIST_EACH (LLVMValueRef, source, sources)
            uses.is_mixed |= !map_get(&derived, source);
    }
    return uses;
}
