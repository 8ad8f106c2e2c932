// Needs a simplified kernel. A private array of up to 16 elements qualifies if work-items index it
// differently, its address goes nowhere but into loads and stores, and those move whole elements of
// one size. Leaves it as one vector value, whose elements are chosen by selects instead of gathers.
//
//     int counts[4]; counts[key & 3]++;
//     // becomes
//     int4 counts; counts[key & 3]++;
#include "compiler/analysis/array_uses.h"
#include "compiler/analysis/shapes.h"
#include "compiler/analysis/uniformity.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/scalar/passes.h"

enum { MAX_ELEMENTS = 16, MAX_SELECTS = 600 };

// The type of every access, if they are all whole elements and some index varies. Else NULL.
static LLVMTypeRef element_type(const struct shapes *shapes, const struct array_uses *array)
{
    LLVMTypeRef element = NULL;
    unsigned varying = 0, computed = 0;
    LIST_EACH (LLVMValueRef, access, array->accesses) {
        LLVMTypeRef type = ir_element_type(ir_access_type(access));
        if (ir_is_aggregate(type) || ir_is_pointer(type) || ir_bits(type) != 8 * ir_size(type) ||
            LLVMGetVolatile(access) || ir_is_atomic(access) ||
            LLVMGetAlignment(access) < ir_size(type) ||
            (element && ir_size(type) != ir_size(element)))
            return NULL;
        element = element && ir_is_floating(element) ? element : type;
        LLVMValueRef address = ir_address(access);
        varying += shape_is_varying(shapes_of(shapes, address));
        if (address != array->variable &&
            (ir_opcode(address) != LLVMGetElementPtr || ir_gep_offsets(address).count))
            computed += ir_component_count(ir_access_type(access));
    }
    if (!varying)
        return NULL;
    uint64_t count = ir_size(LLVMGetAllocatedType(array->variable)) / ir_size(element);
    return count > 1 && count <= MAX_ELEMENTS && count * computed <= MAX_SELECTS ? element : NULL;
}

static void rewrite_access(struct array_uses *array, LLVMValueRef vector, LLVMValueRef access)
{
    LLVMValueRef offset = array_uses_offset(array, ir_address(access));
    LLVMTypeRef type = ir_access_type(access),
                element = LLVMGetElementType(LLVMGetAllocatedType(vector));
    unsigned count = ir_component_count(type);
    LLVMValueRef components[count];
    build_before(access);
    LLVMValueRef first = build_binary_constant(LLVMLShr, offset, __builtin_ctzll(ir_size(element)));
    LLVMValueRef all = build_read(vector);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef index = build_advance_constant(first, i);
        if (ir_opcode(access) == LLVMLoad)
            components[i] =
                build_cast(LLVMBitCast, LLVMBuildExtractElement(ir.builder, all, index, ""),
                           ir_element_type(type));
        else
            all = LLVMBuildInsertElement(
                ir.builder, all,
                build_cast(LLVMBitCast, build_component(LLVMGetOperand(access, 0), i), element),
                index, "");
    }
    if (ir_opcode(access) == LLVMLoad)
        LLVMReplaceAllUsesWith(access, build_from_components(type, components));
    else
        build_write(vector, all);
    LLVMInstructionEraseFromParent(access);
}

static void promote(struct array_uses *array, LLVMTypeRef element)
{
    uint64_t count = ir_size(LLVMGetAllocatedType(array->variable)) / ir_size(element);
    build_before(array->variable);
    LLVMValueRef vector = build_zeroed_variable(LLVMVectorType(element, (unsigned)count));
    LIST_EACH (LLVMValueRef, access, array->accesses)
        rewrite_access(array, vector, access);
}

void pass_promote_small_arrays(struct kernel *kernel)
{
    struct list variables = array_uses_private_variables(kernel->function), arrays = {0},
                elements = {0};
    if (kernel_is_scalar(kernel) || !variables.count)
        return;
    run_llvm_canonicalise(kernel, kernel->function);
    const struct shapes *shapes =
        uniformity_of_group(kernel, cfg_build(kernel->function), (struct map){0});
    LIST_EACH (LLVMValueRef, variable, variables) {
        struct array_uses *array = array_uses_find(variable);
        LLVMTypeRef element = array->escapes ? NULL : element_type(shapes, array);
        if (element) {
            list_add(&arrays, array);
            list_add(&elements, element);
        }
    }
    for (unsigned i = 0; i < arrays.count; i++)
        promote(arrays.items[i], elements.items[i]);
    kernel->has_promoted_arrays = arrays.count;
    if (!arrays.count)
        return;
    kernel_note(kernel, WEFT_OPT_SMALL_ARRAYS);
    run_llvm(kernel, kernel->function, "adce,mem2reg,adce");
}
