#include "compiler/kernel/sub_groups.h"

#include "compiler/builtins/primitives.h"

#include <string.h>

static bool is_primitive(LLVMValueRef function)
{
    return !strncmp(ir_name(function), PRIMITIVE_LANES_PREFIX, strlen(PRIMITIVE_LANES_PREFIX));
}

bool sub_groups_is_primitive(LLVMValueRef instruction)
{
    return ir_callee(instruction) && is_primitive(ir_callee(instruction));
}

void sub_groups_prepare(struct kernel *kernel)
{
    static const char *const attributes[] = {"convergent", "nounwind", "willreturn", "nofree"};
    EACH_FUNCTION (function) {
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
