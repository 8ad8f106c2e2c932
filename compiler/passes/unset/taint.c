#include "compiler/passes/unset/taint.h"

#include "compiler/builtins/expand/site.h"
#include "compiler/kernel/sub_groups.h"
#include "compiler/passes/unset/marks.h"

#include <string.h>

bool taint_is_librarys(LLVMValueRef root)
{
    return LLVMIsAGlobalVariable(root) &&
           !strncmp(ir_name(root), SITE_LIBRARY_PREFIX, strlen(SITE_LIBRARY_PREFIX));
}

unsigned taint_origin(const struct taint *taint, LLVMValueRef value)
{
    const unsigned *origin = map_get(&taint->by_value, value);
    return origin ? *origin : ORIGIN_NONE;
}

// The collectives of the library always write its local memory first.
unsigned taint_first_origin(const struct taint *taint, LLVMValueRef root)
{
    const struct family *family = families_of(taint->families, root);
    unsigned argument;
    bool is_unset =
        family->kind == FAMILY_BUFFER
            ? !taint->trusts_buffers && families_is_buffer(taint->origins->kernel, root, &argument)
            : family->kind == FAMILY_LOCAL && !taint_is_librarys(root);
    return is_unset && family->is_read ? unset_origin_of(taint->origins, root) : ORIGIN_NONE;
}

// What another call returns counts as set.
static bool passes_operands_on(LLVMValueRef instruction)
{
    if (!LLVMIsACallInst(instruction))
        return ir_is_arithmetic(instruction) || LLVMIsAPHINode(instruction);
    return ir_is_arithmetic(instruction) || sub_groups_is_primitive(instruction) ||
           (ir_is_pure_call(instruction) && site_is_in_library(ir_callee(instruction)));
}

static unsigned result_origin(const struct taint *taint, LLVMValueRef instruction)
{
    if (ir_calls_intrinsic(instruction, MARKS_SOURCE))
        return unset_origin_of(taint->origins, instruction);
    if (ir_address(instruction) && !LLVMIsAStoreInst(instruction))
        return families_of(taint->families, ir_address(instruction))->origin;
    unsigned origin = ORIGIN_NONE;
    unsigned count = passes_operands_on(instruction) ? ir_operand_count(instruction) : 0;
    for (unsigned i = 0; i < count; i++)
        origin = unset_origin_join(origin, taint_origin(taint, LLVMGetOperand(instruction, i)));
    return origin;
}

static unsigned written_origin(const struct taint *taint, LLVMValueRef instruction)
{
    if (ir_address(instruction)) {
        unsigned last = LLVMIsAStoreInst(instruction) ? 0 : ir_operand_count(instruction) - 1;
        return taint_origin(taint, LLVMGetOperand(instruction, last));
    }
    LLVMValueRef from = families_read_address(instruction);
    return from ? families_of(taint->families, from)->origin
                : taint_origin(taint, LLVMGetOperand(instruction, 1));
}

static bool widen(unsigned *origin, unsigned other)
{
    unsigned old = *origin;
    *origin = unset_origin_join(old, other);
    return *origin != old;
}

// A buffer keeps no origins: what is read from it comes from it.
static bool learn(struct taint *taint, LLVMValueRef instruction)
{
    LLVMValueRef written = families_written_address(instruction);
    struct family *family = written ? families_of(taint->families, written) : NULL;
    bool changed = family && family->is_read && family->kind <= FAMILY_LOCAL &&
                   widen(&family->origin, written_origin(taint, instruction));
    unsigned origin = result_origin(taint, instruction);
    if (origin == ORIGIN_NONE)
        return changed;
    unsigned *known = map_get(&taint->by_value, instruction);
    if (!known)
        map_put(&taint->by_value, instruction, known = SCRATCH_NEW(unsigned, 1));
    return widen(known, origin) || changed;
}

struct taint *taint_find(struct unset_origins *origins, LLVMValueRef function, bool trusts_buffers)
{
    struct taint *taint = SCRATCH_NEW(struct taint, 1);
    *taint = (struct taint){origins, families_find(origins->kernel, function), trusts_buffers, {0}};
    LIST_EACH (struct family *, family, taint->families->all)
        LIST_EACH (LLVMValueRef, root, family->roots)
            widen(&family->origin, taint_first_origin(taint, root));
    struct list instructions = ir_instructions(function);
    for (bool changed = true; changed;) {
        changed = false;
        LIST_EACH (LLVMValueRef, instruction, instructions)
            changed |= learn(taint, instruction);
    }
    return taint;
}
