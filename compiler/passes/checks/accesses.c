#include "compiler/passes/checks/accesses.h"

#include "compiler/ir/build.h"

static void add_access(struct list *accesses, LLVMValueRef instruction, LLVMValueRef address,
                       LLVMValueRef bytes, unsigned kinds)
{
    if (LLVMIsNull(bytes))
        return;
    struct memory_access *access = SCRATCH_NEW(struct memory_access, 1);
    *access = (struct memory_access){instruction,
                                     address,
                                     bytes,
                                     kinds,
                                     bounds_site_of(instruction, kinds & WEFT_ACCESS_WRITE
                                                                     ? WEFT_VIOLATION_WRITE
                                                                     : WEFT_VIOLATION_READ),
                                     false};
    access->site.bytes = LLVMIsAConstantInt(bytes) ? LLVMConstIntGetZExtValue(bytes) : 0;
    list_add(accesses, access);
}

struct list accesses_find(LLVMValueRef function)
{
    struct list accesses = {0}, instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        if (ir_address(instruction)) {
            uint64_t bytes = LLVMStoreSizeOfType(ir.layout, ir_access_type(instruction));
            unsigned kinds = (LLVMIsAStoreInst(instruction) ? 0 : WEFT_ACCESS_READ) |
                             (LLVMIsALoadInst(instruction) ? 0 : WEFT_ACCESS_WRITE);
            add_access(&accesses, instruction, ir_address(instruction), build_i64((int64_t)bytes),
                       kinds);
        } else if (ir_is_memory_copy(instruction)) {
            build_before(instruction);
            LLVMValueRef from = LLVMGetOperand(instruction, 1);
            LLVMValueRef bytes = build_resize(LLVMGetOperand(instruction, 2), ir.i64, false);
            if (ir_is_pointer(LLVMTypeOf(from)))
                add_access(&accesses, instruction, from, bytes, WEFT_ACCESS_READ);
            add_access(&accesses, instruction, LLVMGetOperand(instruction, 0), bytes,
                       WEFT_ACCESS_WRITE);
        }
    }
    return accesses;
}
