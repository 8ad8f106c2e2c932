// Needs a simplified kernel with its copies expanded. Leaves no local variable and no private
// array: they become addresses in the worker's arena.
//
// A private array is interleaved by work-item where all its accesses are known. One that no barrier
// interrupts has a copy for each slot of a tile. Regions have tiles of different sizes, so nothing
// that is computed from a slot may cross a barrier. Each access therefore computes its own address,
// and LLVM gets no chance to share those until the regions are split.
//
//     float history[100]; history[i] = x;
//     // becomes
//     scratch[i * slot_count + slot] = x;
#include "compiler/builtins/primitives.h"
#include "compiler/cost/tile_plan.h"
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/memory/interleave.h"
#include "compiler/passes/memory/passes.h"

// Offsets into an interleaved array then fit 32 bits at any group size.
enum { MAX_INTERLEAVED_BYTES = 256 * 1024 };

struct placement {
    const struct kernel *kernel;
    bool is_kept; // across barriers, by work-item; otherwise it lasts for one tile, by slot
    uint64_t offset, size;
};

// Whether some barrier lies on a path from one access, or pointer if asked, to another.
static bool crosses_barrier(const struct array_uses *array, bool counts_pointers,
                            const struct cfg *cfg)
{
    bool *after = SCRATCH_NEW(bool, cfg->blocks.count);
    bool *before = SCRATCH_NEW(bool, cfg->blocks.count);
    struct list uses = {0};
    LIST_EACH (LLVMValueRef, access, array->accesses)
        list_add(&uses, access);
    LIST_EACH (LLVMValueRef, pointer, array->pointers)
        if (counts_pointers && pointer != array->variable)
            list_add(&uses, pointer);
    LIST_EACH (LLVMValueRef, use, uses) {
        unsigned index = cfg_block_of(cfg, use)->index;
        after[index] = before[index] = true;
    }
    cfg_spread(cfg, after, true);
    cfg_spread(cfg, before, false);
    LLVMValueRef primitive = LLVMGetNamedFunction(ir.module, PRIMITIVE_BARRIER);
    struct list barriers = primitive ? ir_users(primitive) : (struct list){0};
    LIST_EACH (LLVMValueRef, barrier, barriers) {
        unsigned index = cfg_block_of(cfg, barrier)->index;
        if (after[index] && before[index])
            return true;
    }
    return false;
}

static struct interleaving build_layout(const struct placement *place, unsigned granule)
{
    const struct kernel *kernel = place->kernel;
    LLVMValueRef count =
        kernel_parameter(kernel, place->is_kept ? PARAMETER_KEPT_COUNT : PARAMETER_SLOT_COUNT);
    LLVMValueRef slot =
        place->is_kept ? kernel_kept_index(kernel) : kernel_parameter(kernel, PARAMETER_SLOT);
    LLVMValueRef base = build_advance(
        kernel_parameter(kernel, place->is_kept ? PARAMETER_KEPT : PARAMETER_SCRATCH),
        build_binary_constant(LLVMMul, build_resize(count, ir.i64, false), (int64_t)place->offset));
    return (struct interleaving){granule, base, build_resize(count, ir.i32, false),
                                 build_resize(slot, ir.i32, false)};
}

static LLVMValueRef build_own_copy(const struct placement *place)
{
    struct interleaving layout = build_layout(place, 0);
    return build_advance(layout.base,
                         build_binary_constant(LLVMMul, build_resize(layout.slot, ir.i64, false),
                                               (int64_t)place->size));
}

// Builds the address of the work-item's copy anew for each use.
static void replace_variable(const struct placement *place, LLVMValueRef variable)
{
    struct list users = ir_users(variable);
    LIST_EACH (LLVMValueRef, user, users)
        for (unsigned i = 0; i < ir_operand_count(user); i++) {
            if (LLVMGetOperand(user, i) != variable)
                continue;
            build_before_use(user, i);
            LLVMSetOperand(user, i, build_own_copy(place));
        }
    // Only debug information still names it.
    build_at_entry(place->kernel->function);
    edit_replace(variable, build_own_copy(place));
}

static void place_array(struct kernel *kernel, struct array_uses *array, const struct cfg *cfg)
{
    struct placement place = {.kernel = kernel,
                              .size = ir_size(LLVMGetAllocatedType(array->variable))};
    unsigned alignment = LLVMGetAlignment(array->variable), granule = 0;
    bool has_lanes = !kernel->keeps_vectors && !kernel_is_scalar(kernel);
    if (has_lanes && kernel_may(kernel, WEFT_OPT_INTERLEAVE) &&
        place.size * kernel->coarsening <= MAX_INTERLEAVED_BYTES)
        granule = interleave_granule(array);
    // Interleaving leaves offsets in place of the pointers, and those mean the same in every
    // region.
    place.is_kept =
        kernel->facts.has_barriers && (array->escapes || crosses_barrier(array, !granule, cfg));
    alignment = alignment > granule ? alignment : granule;
    place.size = ir_round_up(place.size, alignment);
    place.offset =
        kernel_reserve(kernel, place.is_kept ? &kernel->kept_bytes : &kernel->scratch_bytes,
                       place.size, alignment);
    if (granule) {
        LIST_EACH (LLVMValueRef, access, array->accesses) {
            build_before(access);
            struct interleaving layout = build_layout(&place, granule);
            interleave_access(array, &layout, access);
        }
        kernel_note(kernel, WEFT_OPT_INTERLEAVE);
    }
    replace_variable(&place, array->variable);
}

static void place_locals(struct kernel *kernel)
{

    LIST_EACH (struct local_variable *, local, kernel->locals) {
        unsigned alignment = LLVMGetAlignment(local->variable);
        local->size = ir_size(LLVMGlobalGetValueType(local->variable));
        uint64_t size = ir_round_up(local->size, 8);
        local->offset = kernel_reserve(kernel, &kernel->local_bytes, size * kernel->coarsening,
                                       alignment > 64 ? alignment : 64);
    }
}

void pass_place_arrays(struct kernel *kernel)
{
    struct list variables = array_uses_private_variables(kernel->function);
    place_locals(kernel);
    struct cfg *cfg = cfg_build(kernel->function);
    const uint32_t *local_size = kernel->variant->local_size;
    if (kernel->facts.has_barriers && kernel->coarsening == 1 && local_size[1] > local_size[0])
        kernel->keeps_by_column =
            tile_plan_choose(kernel, cfg, (unsigned[3]){0}).tile.lane_dimension == 1;
    LIST_EACH (LLVMValueRef, variable, variables)
        place_array(kernel, array_uses_find(variable), cfg);
    if (!variables.count)
        return;
    if (!kernel->facts.has_barriers) {
        run_llvm_tidy(kernel, kernel->function);
    } else if (kernel->facts.optimise) {
        run_llvm(kernel, kernel->function, "adce");
        run_llvm_canonicalise(kernel, kernel->function);
    }
}
