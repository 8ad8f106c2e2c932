// Needs a simplified kernel with its copies expanded. Leaves no local variable and no private
// array: they become addresses in the worker's arena.
//
// A private array is interleaved by work-item where all its accesses are known.
#include "compiler/abi/launch.h"
#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/gangs.h"
#include "compiler/passes/interleave.h"
#include "compiler/passes/llvm_passes.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/planes.h"
#include "compiler/vectorise/plan.h"

// Offsets into an interleaved array then fit 32 bits at any group size.
enum { MAX_INTERLEAVED_BYTES = 256 * 1024 };

// Whether some barrier lies on a path from one access to another.
static bool crosses_barrier(const struct item_kernel *kernel, const struct private_array *array,
                            const struct cfg *cfg)
{
    if (!kernel->has_barriers || array->escapes)
        return kernel->has_barriers;
    bool *after = SCRATCH_NEW(bool, cfg->blocks.count);
    bool *before = SCRATCH_NEW(bool, cfg->blocks.count);
    LIST_EACH (LLVMValueRef, access, array->accesses) {
        unsigned index = cfg_block_of(cfg, access)->index;
        after[index] = before[index] = true;
    }
    cfg_spread(cfg, after, true);
    cfg_spread(cfg, before, false);
    struct list barriers = ir_users(LLVMGetNamedFunction(ir.module, PRIMITIVE_BARRIER));
    LIST_EACH (LLVMValueRef, barrier, barriers) {
        unsigned index = cfg_block_of(cfg, barrier)->index;
        if (after[index] && before[index])
            return true;
    }
    return false;
}

static void place_array(struct item_kernel *kernel, struct private_array *array, bool is_kept)
{
    struct interleaving layout = {0};
    unsigned alignment = LLVMGetAlignment(array->variable);
    uint64_t size = ir_size(LLVMGetAllocatedType(array->variable));
    bool has_lanes = !kernel->keeps_vectors && kernel->variant->width != 1;
    if (has_lanes && item_may(kernel, WEFT_OPT_INTERLEAVE) &&
        size * kernel->gang_size <= MAX_INTERLEAVED_BYTES)
        layout.granule = interleave_granule(array);
    alignment = alignment > layout.granule ? alignment : layout.granule;
    size = ir_round_up(size, alignment);
    uint64_t offset = item_reserve(kernel, is_kept ? &kernel->kept_bytes : &kernel->scratch_bytes,
                                   size, alignment);

    build_at_entry(kernel->function);
    LLVMValueRef count =
        item_parameter(kernel, is_kept ? PARAMETER_KEPT_COUNT : PARAMETER_SLOT_COUNT);
    LLVMValueRef slot = is_kept ? item_kept_index(kernel) : item_parameter(kernel, PARAMETER_SLOT);
    layout.base = build_advance(
        item_parameter(kernel, is_kept ? PARAMETER_KEPT : PARAMETER_SCRATCH),
        build_binary_constant(LLVMMul, build_resize(count, ir.i64, false), (int64_t)offset));
    LLVMValueRef own =
        build_advance(layout.base, build_binary_constant(LLVMMul, build_resize(slot, ir.i64, false),
                                                         (int64_t)size));
    if (layout.granule) {
        layout.count = build_resize(count, ir.i32, false);
        layout.slot = build_resize(slot, ir.i32, false);

        interleave_array(array, &layout);
        item_note(kernel, WEFT_OPT_INTERLEAVE);
    }
    edit_replace(array->variable, own);
}

static void replace_locals_by_parameters(struct item_kernel *kernel)
{
    unsigned parameter = PARAMETER_FIRST_ARGUMENT + kernel->info->argument_count;
    LIST_EACH (const struct item_local *, local, kernel->locals) {
        edit_replace_global(kernel->function, local->variable,
                            LLVMGetParam(kernel->function, parameter++));
        LLVMSetLinkage(local->variable, LLVMInternalLinkage);
    }
}

static void place_locals(struct item_kernel *kernel)
{

    LIST_EACH (struct item_local *, local, kernel->locals) {
        unsigned alignment = LLVMGetAlignment(local->variable);
        uint64_t size = ir_round_up(ir_size(LLVMGlobalGetValueType(local->variable)), 8);
        local->offset = item_reserve(kernel, &kernel->local_bytes, size * kernel->gang_size,
                                     alignment > 64 ? alignment : 64);
    }
}

void pass_place_memory(struct item_kernel *kernel)
{
    replace_locals_by_parameters(kernel);
    llvm_passes_canonicalise(kernel, kernel->function);
    gangs_form(kernel);
    if (planes_split(kernel))
        llvm_passes_tidy(kernel, kernel->function);
    place_locals(kernel);
    struct cfg *cfg = cfg_build(kernel->function);
    const uint32_t *local_size = kernel->variant->local_size;
    if (kernel->has_barriers && kernel->gang_size == 1 && local_size[1] > local_size[0])
        kernel->keeps_by_column =
            plan_region(kernel, cfg, (unsigned[3]){0}).tile.lane_dimension == 1;
    struct list variables = private_array_variables(kernel->function);
    LIST_EACH (LLVMValueRef, variable, variables) {
        struct private_array *array = private_array_find(variable);
        place_array(kernel, array, crosses_barrier(kernel, array, cfg));
    }
    if (variables.count || kernel->gang_size > 1)
        llvm_passes_tidy(kernel, kernel->function);
}
