// Needs a normalised module. Leaves the item function, which calls the kernel, and nothing that it
// cannot reach. The samplers and image formats that the variant knows are constants.
//
//     kernel void k(global int *out, int n)
//     // is called by
//     void item(position, sizes, ..., global int *out, int n) { k(out, n); }
#include "compiler/abi/launch.h"
#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/prepare/passes.h"

#include <string.h>

static bool is_pointer_argument(const struct weft_argument_info *argument)
{
    return argument->kind == WEFT_ARGUMENT_GLOBAL || argument->kind == WEFT_ARGUMENT_CONSTANT ||
           argument->kind == WEFT_ARGUMENT_LOCAL;
}

// Each is kept until it is placed, whatever becomes of its uses. Returns how many there are.
static unsigned keep_local_variables(void)
{
    unsigned count = 0;
    for (LLVMValueRef global = LLVMGetFirstGlobal(ir.module); global;
         global = LLVMGetNextGlobal(global))
        if (ir_space(global) == IR_LOCAL) {
            LLVMSetLinkage(global, LLVMExternalLinkage);
            count++;
        }
    return count;
}

// Programs pass one buffer as two `restrict` arguments, to work in place. So that word is believed
// only where the driver cannot tell for itself.
static void describe_arguments(struct kernel *kernel, LLVMValueRef source)
{
    kernel->arguments = SCRATCH_NEW(struct kernel_argument, kernel->facts.argument_count + 1);
    for (unsigned i = 0; i < kernel->facts.argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->info->arguments[i];
        bool declared =
            kernel->info->uses_stored_pointers && ir_has_attribute(source, i + 1, "noalias");
        bool known =
            argument->kind == WEFT_ARGUMENT_LOCAL || kernel_assumes(kernel, WEFT_ASSUME_DISJOINT);
        kernel->arguments[i] = (struct kernel_argument){
            argument->kind, argument->offset, argument->size, argument->access,
            is_pointer_argument(argument) && (declared || known)};
    }
}

static LLVMTypeRef item_function_type(const struct kernel *kernel, LLVMValueRef source,
                                      unsigned local_count)
{
    unsigned first_local = PARAMETER_FIRST_ARGUMENT + kernel->facts.argument_count;
    unsigned count = first_local + local_count;
    LLVMTypeRef index_type = kernel_assumes(kernel, WEFT_ASSUME_SMALL) ? ir.i32 : ir.i64;
    LLVMTypeRef *types = SCRATCH_NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        if (i < PARAMETER_FIRST_POINTER)
            types[i] = i < PARAMETER_FIRST_WORD ? index_type : ir.i64;
        else if (i < PARAMETER_FIRST_ARGUMENT)
            types[i] = ir.pointer;
        else if (i < first_local)
            types[i] = LLVMTypeOf(LLVMGetParam(source, i - PARAMETER_FIRST_ARGUMENT));
        else
            types[i] = LLVMPointerTypeInContext(ir.context, IR_LOCAL);
    }
    return LLVMFunctionType(ir.none, types, count, false);
}

static void describe_parameters(const struct kernel *kernel)
{
    LLVMValueRef function = kernel->function;
    unsigned block = PARAMETER_ARGUMENT_BLOCK + 1;
    ir_add_attribute(function, block, "noalias", 0);
    ir_add_attribute(function, block, "readonly", 0);
    ir_add_attribute(function, block, "align", WEFT_ARGUMENTS_ALIGNMENT);
    if (kernel->facts.argument_block_size)
        ir_add_attribute(function, block, "dereferenceable", kernel->facts.argument_block_size);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (i < PARAMETER_FIRST_WORD)
            ir_add_attribute(function, i + 1, "noundef", 0);
    for (unsigned i = 0; i < kernel->facts.argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->info->arguments[i];
        unsigned index = PARAMETER_FIRST_ARGUMENT + i;
        LLVMSetValueName2(LLVMGetParam(function, index), argument->name, strlen(argument->name));
        if (ir_is_integer(LLVMTypeOf(LLVMGetParam(function, index))))
            ir_add_attribute(function, index + 1, "noundef", 0);
        if (is_pointer_argument(argument) && kernel_assumes(kernel, WEFT_ASSUME_ALIGNED))
            ir_add_attribute(function, index + 1, "align", 64);
    }
}

static LLVMValueRef known_bits(const struct weft_known_value *known)
{
    return build_integer(LLVMIntTypeInContext(ir.context, 8 * known->size), (int64_t)known->bits);
}

// A private copy of an argument's bytes, from which later passes read the known ones as constants.
static LLVMValueRef copy_argument(const struct kernel *kernel,
                                  const struct weft_argument_info *argument, LLVMValueRef bytes)
{
    LLVMValueRef copy = build_variable(LLVMArrayType2(ir.i8, argument->size));
    LLVMSetAlignment(copy, 16);
    LLVMBuildMemCpy(ir.builder, copy, 16, bytes, 1, build_i64(argument->size));
    for (unsigned i = 0; i < kernel->variant->known_count; i++) {
        const struct weft_known_value *known = &kernel->variant->known[i];
        if (known->offset - argument->offset < argument->size)
            build_store(known_bits(known),
                        build_advance_constant(copy, known->offset - argument->offset), 1);
    }
    return copy;
}

static LLVMValueRef build_argument(const struct kernel *kernel, LLVMValueRef source, unsigned index)
{
    const struct weft_argument_info *argument = &kernel->info->arguments[index];
    LLVMValueRef parameter = LLVMGetParam(kernel->function, PARAMETER_FIRST_ARGUMENT + index);
    LLVMTypeRef type = LLVMTypeOf(parameter);
    if (argument->kind == WEFT_ARGUMENT_IMAGE || ir_has_attribute(source, index + 1, "byval")) {
        LLVMValueRef bytes = build_advance_constant(
            LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK), argument->offset);
        if (argument->kind == WEFT_ARGUMENT_IMAGE)
            bytes = copy_argument(kernel, argument, bytes);
        return LLVMBuildPointerCast(ir.builder, bytes, type, "");
    }
    for (unsigned i = 0; i < kernel->variant->known_count; i++) {
        const struct weft_known_value *known = &kernel->variant->known[i];
        if (known->offset == argument->offset && known->size == argument->size &&
            ir_is_pointer(type))
            return build_cast(LLVMIntToPtr, known_bits(known), type);
    }
    return parameter;
}

static void call_kernel(const struct kernel *kernel, LLVMValueRef source)
{
    unsigned count = kernel->facts.argument_count;
    LLVMValueRef *arguments = SCRATCH_NEW(LLVMValueRef, count + 1);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, kernel->function, ""));
    for (unsigned i = 0; i < count; i++)
        arguments[i] = build_argument(kernel, source, i);
    build_call(source, arguments);
    LLVMBuildRetVoid(ir.builder);
}

void pass_build_item_function(struct kernel *kernel)
{
    LLVMValueRef source = LLVMGetNamedFunction(ir.module, kernel->name);
    if (!source || LLVMCountParams(source) != kernel->facts.argument_count) {
        kernel->error = scratch_format("the program has no kernel %s", kernel->name);
        return;
    }
    LLVMSetLinkage(source, LLVMExternalLinkage);
    run_llvm(kernel, NULL, "globaldce");
    LLVMSetLinkage(source, LLVMInternalLinkage);
    // The group function takes over the name, for profilers.
    LLVMSetValueName2(source, "weft.source", strlen("weft.source"));
    ir_remove_attribute(source, IR_FUNCTION, "noinline");
    ir_add_attribute(source, IR_FUNCTION, "alwaysinline", 0);

    kernel->facts.has_barriers = LLVMGetNamedFunction(ir.module, PRIMITIVE_BARRIER);
    describe_arguments(kernel, source);
    kernel_adopt(kernel, build_function("weft.item", item_function_type(kernel, source,
                                                                        keep_local_variables())));
    LLVMSetLinkage(kernel->function, LLVMExternalLinkage);
    describe_parameters(kernel);
    call_kernel(kernel, source);
}
