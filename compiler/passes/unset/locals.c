#include "compiler/passes/unset/locals.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/passes/unset/driver_calls.h"
#include "compiler/passes/unset/marks.h"

#include <stddef.h>

struct local_shadow {
    LLVMValueRef original;                  // a variable, or NULL
    const struct kernel_argument *argument; // otherwise
    bool of_origins;
    uint8_t fill;
    LLVMValueRef variable;
};

static LLVMValueRef add_variable(struct local_shadows *shadows, LLVMTypeRef type,
                                 unsigned alignment)
{
    LLVMValueRef variable = LLVMAddGlobalInAddressSpace(ir.module, type, RACES_UNWATCHED, IR_LOCAL);
    LLVMSetInitializer(variable, LLVMGetUndef(type));
    LLVMSetAlignment(variable, alignment);
    list_add(&shadows->variables, variable);
    return variable;
}

// The arguments' sizes vary, so they share room for the largest, and lie in it as in the arena.
static LLVMValueRef variable_for_arguments(struct local_shadows *shadows, bool of_origins)
{
    LIST_EACH (const struct local_shadow *, other, shadows->all)
        if (other->argument && other->of_origins == of_origins)
            return other->variable;
    uint64_t padding = (uint64_t)shadows->kernel->facts.argument_count * WEFT_LOCAL_ALIGNMENT;
    return add_variable(shadows, LLVMArrayType2(ir.i8, WEFT_UNSET_LOCAL_BYTES + padding),
                        WEFT_LOCAL_ALIGNMENT);
}

static LLVMValueRef read_field(const struct local_shadows *shadows,
                               const struct local_shadow *shadow, size_t field)
{
    LLVMValueRef block = kernel_parameter(shadows->kernel, PARAMETER_ARGUMENT_BLOCK);
    return build_load(ir.i64,
                      build_advance_constant(block, (int64_t)(shadow->argument->offset + field)),
                      sizeof(uint64_t));
}

static LLVMValueRef build_start(const struct local_shadows *shadows,
                                const struct local_shadow *shadow)
{
    if (!shadow->argument)
        return shadow->variable;
    return build_advance(shadow->variable,
                         read_field(shadows, shadow, offsetof(struct weft_local_argument, offset)));
}

LLVMValueRef local_shadows_get(struct local_shadows *shadows, LLVMValueRef root, bool of_origins,
                               uint8_t fill)
{
    struct local_shadow *shadow = SCRATCH_NEW(struct local_shadow, 1);
    *shadow = (struct local_shadow){.of_origins = of_origins, .fill = fill};
    if (LLVMIsAArgument(root))
        shadow->argument =
            &shadows->kernel->arguments[kernel_parameter_index(root) - PARAMETER_FIRST_ARGUMENT];
    else
        shadow->original = root;
    LIST_EACH (const struct local_shadow *, known, shadows->all)
        if (known->original == shadow->original && known->argument == shadow->argument &&
            known->of_origins == of_origins)
            return build_start(shadows, known);
    shadow->variable = shadow->argument ? variable_for_arguments(shadows, of_origins)
                                        : add_variable(shadows, LLVMGlobalGetValueType(root),
                                                       LLVMGetAlignment(root));
    list_add(&shadows->all, shadow);
    return build_start(shadows, shadow);
}

bool local_shadows_build_fill(const struct local_shadows *shadows)
{
    struct list filled = {0};
    LIST_EACH (struct local_shadow *, shadow, shadows->all)
        if (shadow->fill)
            list_add(&filled, shadow);
    if (!filled.count)
        return false;
    struct build_choice choice = build_if(
        LLVMBuildIsNull(ir.builder, driver_calls_query(ITEM_LOCAL_LINEAR_ID), ""), BUILD_EVEN);
    LIST_EACH (const struct local_shadow *, shadow, filled) {
        LLVMValueRef size =
            shadow->argument
                ? read_field(shadows, shadow, offsetof(struct weft_local_argument, size))
                : build_i64((int64_t)ir_size(LLVMGlobalGetValueType(shadow->variable)));
        marks_as_shadow(LLVMBuildMemSet(ir.builder, build_start(shadows, shadow),
                                        build_integer(ir.i8, shadow->fill), size, 1));
    }
    build_end_if(&choice);
    LLVMValueRef barrier = marks_build_call(PRIMITIVE_BARRIER, ir.none, NULL, 0);
    ir_add_attribute(ir_callee(barrier), IR_FUNCTION, "convergent", 0);
    ir_add_attribute(ir_callee(barrier), IR_FUNCTION, "nounwind", 0);
    return true;
}
