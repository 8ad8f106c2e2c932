#include "compiler/passes/unset/families.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/pointers.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/passes/unset/marks.h"

// The bits of the attribute `memory` that allow writes, one for each kind of memory.
enum { MEMORY_WRITES = 0xaaaa };

LLVMValueRef families_read_address(LLVMValueRef instruction)
{
    if (!ir_is_memory_copy(instruction))
        return LLVMIsAStoreInst(instruction) ? NULL : ir_address(instruction);
    LLVMValueRef from = LLVMGetOperand(instruction, 1);
    return ir_is_pointer(LLVMTypeOf(from)) ? from : NULL;
}

LLVMValueRef families_written_address(LLVMValueRef instruction)
{
    if (ir_is_memory_copy(instruction))
        return LLVMGetOperand(instruction, 0);
    if (ir_calls(instruction, BOUNDS_STRAY_COPY))
        return LLVMGetOperand(instruction, STRAY_OPERAND_COUNT);
    return LLVMIsALoadInst(instruction) ? NULL : ir_address(instruction);
}

LLVMValueRef families_copied_bytes(LLVMValueRef copy)
{
    return LLVMGetOperand(copy, ir_is_memory_copy(copy) ? 2 : STRAY_OPERAND_COUNT + 1);
}

static const struct kernel_argument *argument_of(const struct kernel *kernel, LLVMValueRef root)
{
    if (!LLVMIsAArgument(root))
        return NULL;
    unsigned index = kernel_parameter_index(root) - PARAMETER_FIRST_ARGUMENT;
    return index < kernel->facts.argument_count ? &kernel->arguments[index] : NULL;
}

bool families_is_buffer(const struct kernel *kernel, LLVMValueRef root, unsigned *argument)
{
    const struct kernel_argument *found = argument_of(kernel, root);
    if (!found || (found->kind != WEFT_ARGUMENT_GLOBAL && found->kind != WEFT_ARGUMENT_CONSTANT))
        return false;
    *argument = (unsigned)(found - kernel->arguments);
    return true;
}

static enum family_kind kind_of(const struct kernel *kernel, LLVMValueRef root)
{
    unsigned argument;
    if (families_is_buffer(kernel, root, &argument))
        return FAMILY_BUFFER;
    if (LLVMIsAAllocaInst(root))
        return LLVMIsAConstantInt(LLVMGetOperand(root, 0)) ? FAMILY_PRIVATE : FAMILY_LOST;
    if (LLVMIsAArgument(root) || LLVMIsAGlobalVariable(root))
        return ir_space(root) == IR_LOCAL ? FAMILY_LOCAL : FAMILY_SET;
    return ir_calls(root, PRIMITIVE_VARIABLES) ? FAMILY_SET : FAMILY_LOST;
}

struct family *families_of(const struct families *families, LLVMValueRef pointer)
{
    struct family *family = map_get(&families->by_pointer, pointer);
    assert(family);
    while (family->merged_into)
        family = family->merged_into;
    return family;
}

static struct family *add_root(struct families *families, LLVMValueRef root)
{
    if (!map_get(&families->by_pointer, root)) {
        struct family *family = SCRATCH_NEW(struct family, 1);
        family->kind = kind_of(families->kernel, root);
        list_add(&family->roots, root);
        list_add(&families->all, family);
        map_put(&families->by_pointer, root, family);
    }
    return families_of(families, root);
}

static void merge(struct family *family, struct family *other)
{
    if (family == other)
        return;
    bool are_global = (family->kind == FAMILY_BUFFER && other->kind == FAMILY_SET) ||
                      (family->kind == FAMILY_SET && other->kind == FAMILY_BUFFER);
    if (family->kind != other->kind)
        family->kind = are_global ? FAMILY_BUFFER : FAMILY_LOST;
    family->is_read |= other->is_read;
    LIST_EACH (LLVMValueRef, root, other->roots)
        list_add(&family->roots, root);
    other->merged_into = family;
}

bool families_is_nothing(LLVMValueRef root)
{
    return LLVMIsNull(root) || LLVMIsUndef(root) || ir_calls_intrinsic(root, MARKS_SOURCE);
}

// Returns whether the address may come from memory, from an integer or from a call.
static bool add_address(struct families *families, LLVMValueRef address)
{
    struct list roots = pointers_roots(address);
    struct family *family = NULL;
    bool is_blind = false;
    LIST_EACH (LLVMValueRef, root, roots) {
        if (families_is_nothing(root))
            continue;
        struct family *own = add_root(families, root);
        merge(family = family ? family : own, own);
        is_blind |= kind_of(families->kernel, root) == FAMILY_LOST;
    }
    map_put(&families->by_pointer, address, family ? family : add_root(families, address));
    return is_blind;
}

// The primitives and checks, which are only declared, write nothing that the kernel can read.
static bool may_write_unseen(LLVMValueRef instruction)
{
    LLVMValueRef callee = ir_callee(instruction);
    if (!callee || LLVMIsDeclaration(callee))
        return !callee && LLVMIsACallInst(instruction);
    LLVMAttributeRef memory = LLVMGetEnumAttributeAtIndex(
        callee, IR_FUNCTION, LLVMGetEnumAttributeKind(ir_attribute("memory", 0)));
    return !memory || (LLVMGetEnumAttributeValue(memory) & MEMORY_WRITES & ~IR_HIDDEN_MEMORY);
}

// Returns whether it writes through a pointer that may lead anywhere.
static bool add_instruction(struct families *families, LLVMValueRef instruction)
{
    LLVMValueRef read = families_read_address(instruction);
    LLVMValueRef written = families_written_address(instruction);
    if (read) {
        add_address(families, read);
        families_of(families, read)->is_read = true;
    }
    return written ? add_address(families, written) : may_write_unseen(instruction);
}

static bool is_stored_outside(LLVMValueRef user)
{
    return LLVMIsAStoreInst(user) && ir_space(ir_pointer_root(ir_address(user))) == IR_GLOBAL;
}

// A later launch may write through a pointer that this one has left in global memory.
static bool is_published(const struct pointer_uses *uses)
{
    LIST_EACH (LLVMValueRef, user, uses->others) {
        struct list candidates =
            ir_opcode(user) == LLVMPtrToInt ? ir_users(user) : (struct list){0};
        list_add(&candidates, user);
        LIST_EACH (LLVMValueRef, store, candidates)
            if (is_stored_outside(store))
                return true;
    }
    return false;
}

static bool is_lost(const struct family *family, bool writes_blindly)
{
    LIST_EACH (LLVMValueRef, root, family->roots) {
        struct pointer_uses uses = pointers_uses(root);
        if (uses.is_captured &&
            (writes_blindly || (family->kind == FAMILY_BUFFER && is_published(&uses))))
            return true;
    }
    return false;
}

struct families *families_find(const struct kernel *kernel, LLVMValueRef function)
{
    struct families *families = SCRATCH_NEW(struct families, 1);
    families->kernel = kernel;
    for (unsigned i = PARAMETER_FIRST_ARGUMENT, argument; i < LLVMCountParams(function); i++)
        if (families_is_buffer(kernel, LLVMGetParam(function, i), &argument))
            add_root(families, LLVMGetParam(function, i));
    bool writes_blindly = false;
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            writes_blindly |= add_instruction(families, instruction);
    struct list found = families->all;
    families->all = (struct list){0};
    LIST_EACH (struct family *, family, found) {
        if (family->merged_into)
            continue;
        list_add(&families->all, family);
        if (family->kind < FAMILY_SET && is_lost(family, writes_blindly))
            family->kind = FAMILY_LOST;
    }
    return families;
}
