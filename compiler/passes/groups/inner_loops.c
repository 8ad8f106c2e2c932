// Kernels that are tuned for CPUs have groups of one work-item, and their parallelism in loops.
//
// Needs a canonical region whose work-items run one at a time. Leaves LLVM's loop vectoriser to
// widen the loops that are simple or that compute enough, once their short vectors are split and
// their sums are in the form that it knows. LLVM proves the iterations independent, and adds sums
// in order.
//
//     for (i = 0; i < n; i++) if (keep[i]) sum += f(a[i]);
//     // becomes, a vector of `i` at a time,
//     for (i = 0; i < n; i++) sum += keep[i] ? f(a[i]) : -0.0f;
#include "compiler/analysis/induction.h"
#include "compiler/builtins/primitives.h"
#include "compiler/cost/region_cost.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/groups/item_loops.h"
#include "compiler/passes/groups/passes.h"
#include "compiler/target/target.h"

#include <llvm-c/Support.h>
#include <string.h>

// The operations that it takes to pay for a gather, and for adding up a vector in order.
enum { OPERATIONS_EACH_ACCESS = 4, OPERATIONS_EACH_SUM = 6, LEAST_OPERATIONS = 24 };
enum { SHORT_VECTOR_BITS = 128, LEAST_TRIPS = 16 };

static bool is_short(const struct cfg_loop *loop, const struct induction_count *count)
{
    int64_t first, bound;
    return ir_constant(cfg_initial_value(loop, count->counter), &first) &&
           ir_constant(count->bound, &bound) &&
           bound / count->step - first / count->step < LEAST_TRIPS;
}

static bool is_heavy(const struct cfg *cfg, const struct cfg_loop *loop)
{
    struct induction_count count;
    if (!induction_count(cfg, loop, &count) || is_short(loop, &count))
        return false;
    unsigned operations = 0, needed = 0;
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++) {
        const struct cfg_block *block = cfg->blocks.items[i];
        EACH_INSTRUCTION (instruction, block->block) {
            LLVMTypeRef type = LLVMTypeOf(instruction);
            if (block->loop != loop || (ir_is_vector(type) && ir_bits(type) > SHORT_VECTOR_BITS))
                return false;
            if (ir_address(instruction) && !ir_is_atomic(instruction))
                needed += OPERATIONS_EACH_ACCESS;
            else if (LLVMIsAPHINode(instruction))
                needed += block == loop->header && ir_is_floating(type)
                              ? OPERATIONS_EACH_SUM * ir_component_count(type)
                              : 0;
            else if (ir_is_arithmetic(instruction))
                operations += ir_opcode(instruction) != LLVMGetElementPtr;
            else if (!LLVMIsATerminatorInst(instruction))
                return false;
        }
    }
    return operations >= LEAST_OPERATIONS && operations >= needed;
}

// Whether `value` is `sum` plus something that does not depend on it, along every path.
static bool adds_to(LLVMValueRef sum, LLVMValueRef value, unsigned depth)
{
    LLVMOpcode opcode = ir_opcode(value);
    if (value == sum)
        return true;
    if (opcode == LLVMFAdd || opcode == LLVMFSub)
        return LLVMGetOperand(value, 0) == sum ||
               (opcode == LLVMFAdd && LLVMGetOperand(value, 1) == sum);
    if ((opcode != LLVMPHI && opcode != LLVMSelect) || !depth ||
        (opcode == LLVMPHI && LLVMGetInstructionParent(value) == LLVMGetInstructionParent(sum)))
        return false;
    for (unsigned i = opcode == LLVMSelect; i < ir_operand_count(value); i++)
        if (!adds_to(sum, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

// Adding -0 changes no number, not even a zero.
static LLVMValueRef build_addend(LLVMValueRef sum, LLVMValueRef value)
{
    if (value == sum)
        return LLVMConstReal(LLVMTypeOf(sum), -0.0);
    if (ir_opcode(value) == LLVMFAdd)
        return LLVMGetOperand(value, LLVMGetOperand(value, 0) == sum);
    if (ir_opcode(value) == LLVMFSub) {
        build_before(value);
        return LLVMBuildFNeg(ir.builder, LLVMGetOperand(value, 1), "");
    }
    unsigned count = ir_operand_count(value);
    LLVMValueRef *inputs = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = LLVMIsASelectInst(value) != NULL; i < count; i++)
        inputs[i] = build_addend(sum, LLVMGetOperand(value, i));
    build_before(value);
    if (LLVMIsASelectInst(value))
        return build_select(LLVMGetOperand(value, 0), inputs[1], inputs[2]);
    LLVMValueRef phi = LLVMBuildPhi(ir.builder, LLVMTypeOf(sum), "");
    for (unsigned i = 0; i < count; i++)
        LLVMAddIncoming(phi, &inputs[i], &(LLVMBasicBlockRef){LLVMGetIncomingBlock(value, i)}, 1);
    return phi;
}

// Leaves each sum with exactly one addition in each iteration.
static void straighten_sums(const struct cfg_loop *loop)
{
    EACH_PHI (sum, loop->header->block) {
        LLVMValueRef next = ir_incoming(sum, loop->latch->block);
        if (!ir_is_floating(LLVMTypeOf(sum)) || next == sum || ir_opcode(next) == LLVMFAdd ||
            !adds_to(sum, next, 3))
            continue;
        LLVMValueRef addend = build_addend(sum, next);
        build_after(next);
        edit_replace(next, build_binary(LLVMFAdd, sum, addend));
    }
}

static unsigned count_vectors(LLVMValueRef function)
{
    unsigned count = 0;
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            count += ir_is_vector(LLVMTypeOf(instruction));
    return count;
}

// Tells LLVM of the vector forms of the calls that it would not know.
static void name_vector_forms(LLVMValueRef function)
{
    static const char key[] = "vector-function-abi-variant";
    unsigned lanes = target_get()->vector_bits / 32;
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, call, instructions) {
        if (!ir_calls(call, PRIMITIVE_RSQRT))
            continue;
        const char *forms = scratch_format("_ZGV_LLVM_N%uv_%s(%s)", lanes, PRIMITIVE_RSQRT,
                                           ir_name(edit_vector_form(ir_callee(call), lanes)));
        LLVMAddCallSiteAttribute(
            call, IR_FUNCTION,
            LLVMCreateStringAttribute(ir.context, key, sizeof key - 1, forms, strlen(forms)));
    }
}

// Returns whether it widened any.
static bool widen_loops(struct kernel *kernel, LLVMValueRef function)
{
    // Sums are then added lane by lane, so that the bits stay the same.
    LLVMParseCommandLineOptions(2, (const char *[]){"weftc", "-force-ordered-reductions"}, "");
    unsigned before = count_vectors(function);
    name_vector_forms(function);
    run_llvm(kernel, function, "loop-vectorize");
    if (count_vectors(function) <= before)
        return false;
    kernel_note(kernel, WEFT_OPT_INNER_LOOPS);
    return true;
}

// Returns NULL when LLVM finds a dependence between iterations, or no gain.
static LLVMValueRef widened_copy(struct kernel *kernel, LLVMValueRef region)
{
    LLVMValueRef copy = edit_copy_function(region, "weft.widened");
    run_llvm(kernel, copy,
             RUN_LLVM_SCALARISE "<load-store>,early-cse,instsimplify,adce,loop-simplify");
    const struct cfg *cfg = cfg_build(copy);
    LIST_EACH (const struct cfg_loop *, loop, cfg->loops)
        straighten_sums(loop);
    run_llvm(kernel, copy, "adce,loop(loop-idiom,indvars)");
    if (widen_loops(kernel, copy))
        return copy;
    LLVMDeleteFunction(copy);
    return NULL;
}

static LLVMValueRef use_vectors(struct kernel *kernel, const struct cfg *cfg)
{
    LLVMValueRef region = cfg->function;
    // Other loops are mostly short, and LLVM's gathers and remainders would only slow them.
    bool fills_vectors = false, has_heavy_loop = false;
    LIST_EACH (const struct cfg_loop *, loop, cfg->loops) {
        fills_vectors |= cost_loop_fills_vectors(cfg, loop);
        has_heavy_loop |= is_heavy(cfg, loop);
    }
    target_prepare_function(region);
    LLVMValueRef widened = has_heavy_loop ? widened_copy(kernel, region) : NULL;
    LLVMValueRef function = widened ? widened : region;
    if (widened)
        LLVMDeleteFunction(region);

    if (!widened)
        run_llvm(kernel, function, "loop(loop-idiom,indvars)");
    if (!widened && fills_vectors) {
        widen_loops(kernel, function);
        run_llvm(kernel, function, RUN_LLVM_COMBINE ",loop-unroll<O2>");
    }
    run_llvm(kernel, function, RUN_LLVM_COMBINE ",simplifycfg,slp-vectorizer,vector-combine");
    return function;
}

// One work-item has its private arrays to itself, so their elements are neighbours.
static void pack_private_arrays(struct kernel *kernel, LLVMValueRef region)
{
    LLVMReplaceAllUsesWith(LLVMGetParam(region, PARAMETER_SLOT),
                           build_integer(kernel->index_type, 0));
    LLVMReplaceAllUsesWith(LLVMGetParam(region, PARAMETER_SLOT_COUNT),
                           build_integer(kernel->index_type, 1));
    run_llvm(kernel, region, "instsimplify");
}

void pass_widen_inner_loops(struct kernel *kernel)
{
    LIST_EACH (const struct region *, region, kernel->regions) {
        if (kernel->variant->width == 1 || !region_is_scalar(region))
            continue;
        if (!cfg_build(region->function)->loops.count)
            continue;
        // The plan's guards point at the region's own instructions, which LLVM may erase.
        LLVMValueRef copy = edit_copy_function(region->function, "weft.reshaped");
        if (kernel->scratch_bytes)
            pack_private_arrays(kernel, copy);
        region->plan->scalar = use_vectors(kernel, cfg_build(copy));
        ir_add_attribute(region->plan->scalar, IR_FUNCTION, "alwaysinline", 0);
    }
}
