// Clang reads a vector's component by loading all of the vector. In a launch that is checked, that
// would seem to race with whoever writes the other components.
//
// Needs the front end's variables still in memory, since `v = *p` does read the whole vector,
// whatever becomes of `v`. In a variant that checks, leaves loads of the named components alone.
//
//     v = *p; x = v.y;    // as clang spells `x = p->y`
//     // becomes
//     x = ((int *)p)[1];
#include "compiler/passes/prepare/load_components.h"

#include "compiler/builtins/expand/site.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/prepare/passes.h"

enum { MOST_COMPONENTS = 16 };

static bool is_swizzle(LLVMValueRef value)
{
    if (ir_opcode(value) != LLVMShuffleVector || LLVMGetNumMaskElements(value) > MOST_COMPONENTS)
        return false;
    LLVMValueRef other = LLVMGetOperand(value, 1);
    return LLVMIsUndef(other) || (LLVMIsNull(other) && LLVMTypeOf(other) != LLVMTypeOf(value));
}

// A bit for each component of a vector that its users take. All are set if one takes it whole.
static unsigned used_components(LLVMValueRef vector)
{
    unsigned count = ir_component_count(LLVMTypeOf(vector)), all = (1U << count) - 1, used = 0;
    struct list users = ir_users(vector);
    LIST_EACH (LLVMValueRef, user, users) {
        int64_t index;
        if (ir_opcode(user) == LLVMExtractElement && ir_constant(LLVMGetOperand(user, 1), &index)) {
            used |= 1U << index;
            continue;
        }
        if (!is_swizzle(user))
            return all;
        unsigned taken = used_components(user);
        for (unsigned i = 0; i < LLVMGetNumMaskElements(user); i++)
            if (taken >> i & 1 && (unsigned)LLVMGetMaskValue(user, i) < count)
                used |= 1U << LLVMGetMaskValue(user, i);
    }
    return used;
}

// Neighbours stay one access, as they are in the source.
static void narrow(LLVMValueRef load, unsigned used)
{
    LLVMTypeRef type = LLVMTypeOf(load), element = ir_element_type(type);
    LLVMValueRef components[MOST_COMPONENTS];
    build_before(load);
    for (unsigned first = 0; first < ir_component_count(type);) {
        unsigned count = (unsigned)__builtin_ctz(~(used >> first));
        if (!count) {
            components[first++] = LLVMConstNull(element);
            continue;
        }
        LLVMValueRef address =
            build_advance_constant(ir_address(load), (int64_t)(first * ir_size(element)));
        LLVMValueRef part = build_load(count > 1 ? LLVMVectorType(element, count) : element,
                                       address, LLVMGetAlignment(load));
        for (unsigned i = 0; i < count; i++)
            components[first++] = build_component(part, i);
    }
    edit_replace(load, build_from_components(type, components));
}

static bool may_narrow(LLVMValueRef load)
{
    LLVMTypeRef type = LLVMTypeOf(load);
    return LLVMIsALoadInst(load) && ir_is_vector(type) && !LLVMGetVolatile(load) &&
           ir_space(ir_address(load)) != IR_PRIVATE && ir_element_bits(type) % 8 == 0 &&
           ir_component_count(type) <= MOST_COMPONENTS;
}

void load_components_narrow(LLVMBasicBlockRef block)
{
    struct list loads = {0};
    EACH_INSTRUCTION (instruction, block)
        if (may_narrow(instruction))
            list_add(&loads, instruction);
    LIST_EACH (LLVMValueRef, load, loads) {
        unsigned used = used_components(load);
        if (used && used + 1 != 1U << ir_component_count(LLVMTypeOf(load)))
            narrow(load, used);
    }
}

void pass_load_components(struct kernel *kernel)
{
    if (!kernel->variant->checks)
        return;
    EACH_FUNCTION (function)
        if (!site_is_in_library(function))
            EACH_BLOCK (block, function)
                load_components_narrow(block);
}
