#include "compiler/kernel/sub_groups.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"

#include <string.h>

static bool is_primitive(LLVMValueRef function)
{
    return !strncmp(ir_name(function), PRIMITIVE_LANES_PREFIX, strlen(PRIMITIVE_LANES_PREFIX));
}

bool sub_groups_is_primitive(LLVMValueRef instruction)
{
    return ir_callee(instruction) && is_primitive(ir_callee(instruction));
}

// A work-item that is its own sub-group exchanges nothing, so its kernel can run like any other.
static void lower_for_one(LLVMValueRef primitive)
{
    struct list calls = ir_users(primitive);
    LIST_EACH (LLVMValueRef, call, calls) {
        LLVMValueRef result = LLVMGetOperand(call, 0);
        int64_t extent;
        build_before(call);
        if (ir_calls(call, PRIMITIVE_BALLOT))
            result = build_resize(build_compare_constant(LLVMIntNE, result, 0), ir.i64, false);
        else if (ir_calls_intrinsic(call, PRIMITIVE_COMBINE) &&
                 ir_constant(LLVMGetOperand(call, COMBINE_EXTENT), &extent) &&
                 extent == EXTENT_EXCLUSIVE)
            result = LLVMGetOperand(call, COMBINE_IDENTITY);
        edit_replace(call, result);
    }
}

void sub_groups_prepare(struct kernel *kernel)
{
    static const char *const attributes[] = {"convergent", "nounwind", "willreturn", "nofree"};
    EACH_FUNCTION (function) {
        if (is_primitive(function) && kernel->facts.sub_group_size == 1)
            lower_for_one(function);
        if (!is_primitive(function) || !LLVMGetFirstUse(function))
            continue;
        kernel->facts.sub_group_lanes = kernel->facts.sub_group_size;
        for (unsigned i = 0; i < sizeof attributes / sizeof *attributes; i++)
            ir_add_attribute(function, IR_FUNCTION, attributes[i], 0);
        // A result depends on which lanes are on, so two calls are never the same.
        ir_add_attribute(function, IR_FUNCTION, "memory", IR_HIDDEN_MEMORY);
    }
    if (!kernel->facts.sub_group_lanes)
        return;
    const uint32_t *size = kernel->variant->local_size;
    kernel->facts.is_linearised =
        !size[0] || (size[0] % kernel->facts.sub_group_lanes && size[1] * size[2] > 1);
}
