// The CPU's estimate of 1 / sqrt(x) is the same at every vector width, so all variants agree.
// LLVM's own use of it is not: it depends on what is inlined and folded.
//
// Needs the finished module. Leaves each PRIMITIVE_RSQRT as that estimate and one correction, or as
// a division where the target has no estimate.
//
//     y = estimate(x); e = 1 - x * y * y; y += y * e / 2;
#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/finish/passes.h"
#include "compiler/target/target.h"

// One step of Newton's method leaves too large an error in a coarser estimate.
enum { FINE_BITS = 14, LEAST_LANES = 4 };

static LLVMValueRef like(LLVMValueRef vector, double number)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    return build_splat(LLVMConstReal(ir_element_type(type), number), LLVMGetVectorSize(type));
}

static LLVMValueRef multiply_add(LLVMValueRef left, LLVMValueRef right, LLVMValueRef addend)
{
    LLVMTypeRef type = LLVMTypeOf(left);
    if (target_get()->has_fma)
        return build_intrinsic("llvm.fma", &type, 1, (LLVMValueRef[]){left, right, addend});
    return build_binary(LLVMFAdd, build_binary(LLVMFMul, left, right), addend);
}

// For a vector that one instruction can take.
static LLVMValueRef build_rsqrt(LLVMValueRef value)
{
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(value));
    struct target_estimate estimate = target_rsqrt_estimate(lanes);
    if (!estimate.intrinsic)
        return build_binary(LLVMFDiv, like(value, 1), build_operation("llvm.sqrt", value, NULL));
    LLVMValueRef all = LLVMConstAllOnes(LLVMIntTypeInContext(ir.context, lanes > 8 ? lanes : 8));
    LLVMValueRef guess =
        build_intrinsic(estimate.intrinsic, NULL, 0, (LLVMValueRef[]){value, value, all});
    LLVMValueRef root = LLVMBuildFNeg(ir.builder, build_binary(LLVMFMul, value, guess), "");
    LLVMValueRef error = multiply_add(root, guess, like(value, 1));
    // A guess of zero or infinity is final, and any positive error keeps it so.
    error = build_select(LLVMBuildFCmp(ir.builder, LLVMRealOGT, error, like(value, -0.5), ""),
                         error, like(value, 0.5));
    LLVMValueRef slope = like(value, 0.5);
    if (estimate.bits < FINE_BITS)
        slope = multiply_add(error, like(value, 0.375), slope);
    return multiply_add(build_binary(LLVMFMul, guess, slope), error, guess);
}

static LLVMValueRef lower(LLVMValueRef value)
{
    if (!ir_is_vector(LLVMTypeOf(value)))
        return build_component(build_rsqrt(build_splat(value, LEAST_LANES)), 0);
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(value)), lanes = LEAST_LANES;
    while (lanes < count && lanes < target_get()->vector_bits / 32)
        lanes *= 2;
    unsigned parts = (count + lanes - 1) / lanes;
    LLVMValueRef results[parts];
    int indices[lanes];
    for (unsigned part = 0; part < parts; part++) {
        for (unsigned i = 0; i < lanes; i++)
            indices[i] = (int)((part * lanes + i) % count);
        results[part] = build_rsqrt(build_shuffle(value, NULL, indices, lanes));
    }
    return build_slice(build_concatenation(results, parts), count, 0, 1);
}

void pass_lower_estimates(struct kernel *kernel)
{
    (void)kernel;
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, call, instructions) {
            if (!ir_calls_intrinsic(call, PRIMITIVE_RSQRT))
                continue;
            build_before(call);
            edit_replace(call, lower(LLVMGetOperand(call, 0)));
        }
    }
}
