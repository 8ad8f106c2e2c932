// Needs the finished module. A half that passes through phis and selects qualifies if all their
// other users convert it to float. Leaves it passing as a float, since the block that made it has
// often converted it already.
//
//     half h = c ? a : b; x = (float)h;
//     // becomes
//     x = c ? (float)a : (float)b;
#include "compiler/ir/build.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/finish/passes.h"

static bool is_join(LLVMValueRef value)
{
    return (LLVMIsAPHINode(value) || LLVMIsASelectInst(value)) &&
           LLVMGetTypeKind(ir_element_type(LLVMTypeOf(value))) == LLVMHalfTypeKind;
}

static bool is_widening(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMFPExt && ir_bits(ir_element_type(LLVMTypeOf(value))) == 32;
}

// Adds the joins that are connected to those in the web. Returns the type that all their other
// users convert them to, or NULL.
static LLVMTypeRef grow_web(struct list *web, struct map *seen)
{
    LLVMTypeRef type = NULL;
    bool is_closed = true;
    LIST_EACH (LLVMValueRef, join, *web) {
        for (unsigned i = 0; i < ir_operand_count(join); i++)
            if (is_join(LLVMGetOperand(join, i)) && map_mark(seen, LLVMGetOperand(join, i)))
                list_add(web, LLVMGetOperand(join, i));
        struct list users = ir_users(join);
        LIST_EACH (LLVMValueRef, user, users) {
            if (is_join(user) && map_mark(seen, user))
                list_add(web, user);
            type = is_widening(user) ? LLVMTypeOf(user) : type;
            is_closed &= is_join(user) || is_widening(user);
        }
    }
    return is_closed ? type : NULL;
}

static LLVMValueRef wide_form(struct map *wide, LLVMValueRef value, LLVMTypeRef type)
{
    LLVMValueRef result = map_get(wide, value);
    if (result)
        return result;
    if (is_join(value) && LLVMIsAPHINode(value)) {
        build_before(value);
        result = LLVMBuildPhi(ir.builder, type, "");
    } else if (is_join(value)) {
        LLVMValueRef chosen = wide_form(wide, LLVMGetOperand(value, 1), type);
        LLVMValueRef otherwise = wide_form(wide, LLVMGetOperand(value, 2), type);
        build_before(value);
        result = build_select(LLVMGetOperand(value, 0), chosen, otherwise);
    } else {
        if (LLVMIsAInstruction(value))
            build_after(value);
        else if (LLVMIsAArgument(value))
            build_at_entry(LLVMGetParamParent(value));
        result = build_cast(LLVMFPExt, value, type);
    }
    map_put(wide, value, result);
    return result;
}

static void widen_web(const struct list *web, LLVMTypeRef type)
{
    struct map wide = {0};
    LIST_EACH (LLVMValueRef, join, *web) {
        LLVMValueRef twin = wide_form(&wide, join, type);
        for (unsigned i = 0; LLVMIsAPHINode(join) && i < LLVMCountIncoming(join); i++) {
            LLVMValueRef input = wide_form(&wide, LLVMGetIncomingValue(join, i), type);
            LLVMAddIncoming(twin, &input, &(LLVMBasicBlockRef){LLVMGetIncomingBlock(join, i)}, 1);
        }
        struct list users = ir_users(join);
        LIST_EACH (LLVMValueRef, user, users)
            if (is_widening(user))
                LLVMReplaceAllUsesWith(user, twin);
    }
}

static bool widen_function(LLVMValueRef function)
{
    struct map seen = {0};
    bool changed = false;
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        if (!LLVMIsAPHINode(instruction) || !is_join(instruction) || !map_mark(&seen, instruction))
            continue;
        struct list web = {0};
        list_add(&web, instruction);
        LLVMTypeRef type = grow_web(&web, &seen);
        if (type)
            widen_web(&web, type);
        changed |= type != NULL;
    }
    return changed;
}

void pass_widen_halves(struct kernel *kernel)
{
    EACH_FUNCTION (function)
        if (widen_function(function)) {
            run_llvm(kernel, function, "early-cse,adce");
            kernel_note(kernel, WEFT_OPT_WIDEN_HALVES);
        }
}
