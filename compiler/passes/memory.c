// Needs a simplified kernel with its copies expanded. Leaves no local variable and no private
// array: they become addresses in the worker's arena.
//
// A private array is interleaved where all its accesses are known: the same granule of each
// work-item's array lies side by side, so that a uniform index is one vector access.
#include "compiler/abi/launch.h"
#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/llvm_passes.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/private_array.h"
#include "compiler/vectorise/plan.h"

// Offsets into an interleaved array then fit 32 bits at any group size.
enum { MAX_INTERLEAVED_BYTES = 256 * 1024 };

struct placement {
    struct item_kernel *kernel;
    struct private_array *array;
    bool is_kept; // across a barrier
    unsigned granule;
    LLVMValueRef base, count, slot;
};

// Whether some barrier lies on a path from one access to another.
static bool crosses_barrier(const struct placement *placement, const struct cfg *cfg)
{
    if (!placement->kernel->has_barriers || placement->array->escapes)
        return placement->kernel->has_barriers;
    bool *after = SCRATCH_NEW(bool, cfg->blocks.count);
    bool *before = SCRATCH_NEW(bool, cfg->blocks.count);
    LIST_EACH (LLVMValueRef, access, placement->array->accesses) {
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

// The commonest element size, lowered until every access covers whole granules or lies within one.
// 0 when the array cannot be interleaved.
static unsigned choose_granule(const struct placement *placement)
{
    unsigned votes[9] = {0}, granule = 1;
    LIST_EACH (LLVMValueRef, access, placement->array->accesses) {
        LLVMTypeRef type = ir_access_type(access), element = ir_element_type(type);
        if (ir_is_aggregate(type) || ir_is_atomic(access) || ir_size(element) > 8 ||
            ir_bits(element) != 8 * ir_size(element) ||
            (ir_is_vector(type) && ir_is_pointer(element)))
            return 0;
        votes[ir_size(element)]++;
    }
    for (unsigned size = 2; size <= 8; size *= 2)
        granule = votes[size] >= votes[granule] ? size : granule;
    for (unsigned i = 0; i < placement->array->accesses.count;) {
        LLVMValueRef access = placement->array->accesses.items[i];
        unsigned bytes = ir_bits(ir_access_type(access)) / 8, alignment = LLVMGetAlignment(access);
        bool fits =
            bytes < granule ? alignment >= bytes : alignment >= granule && !(bytes % granule);
        granule = fits ? granule : granule / 2;
        i = fits ? i + 1 : 0;
    }
    return granule;
}

static LLVMValueRef interleaved_address(const struct placement *placement, LLVMValueRef offset,
                                        bool within_granule)
{
    LLVMValueRef own = build_binary_constant(LLVMMul, placement->slot, placement->granule);
    if (within_granule) {
        own = build_advance(own, build_binary_constant(LLVMAnd, offset, placement->granule - 1));
        offset = build_binary_constant(LLVMAnd, offset, -(int64_t)placement->granule);
    }
    LLVMValueRef row = LLVMBuildNSWMul(ir.builder, offset, placement->count, "");
    LLVMValueRef total = LLVMBuildNSWAdd(ir.builder, row, own, "");
    return build_advance(placement->base, build_resize(total, ir.i64, true));
}

static LLVMValueRef reinterpret(LLVMValueRef value, LLVMTypeRef type)
{
    if (ir_is_pointer(LLVMTypeOf(value)))
        value = build_cast(LLVMPtrToInt, value, ir.i64);
    if (ir_is_pointer(type))
        return build_cast(LLVMIntToPtr, build_cast(LLVMBitCast, value, ir.i64), type);
    return build_cast(LLVMBitCast, value, type);
}

static void interleave_access(struct placement *placement, LLVMValueRef access)
{
    LLVMValueRef offset = private_array_offset(placement->array, ir_address(access));
    LLVMTypeRef type = ir_access_type(access), piece = ir_element_type(type);
    unsigned count = ir_bits(type) / 8 / placement->granule;
    bool is_load = ir_opcode(access) == LLVMLoad;
    build_before(access);
    if (count <= 1) {
        LLVMSetOperand(access, !is_load, interleaved_address(placement, offset, !count));
        if (LLVMGetAlignment(access) > placement->granule)
            LLVMSetAlignment(access, placement->granule);
        return;
    }
    if (ir_size(piece) != placement->granule)
        piece = LLVMIntTypeInContext(ir.context, 8 * placement->granule);
    LLVMTypeRef pieces_type = LLVMVectorType(piece, count);
    LLVMValueRef pieces[count];
    LLVMValueRef stored = is_load ? NULL : reinterpret(LLVMGetOperand(access, 0), pieces_type);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef address = interleaved_address(
            placement, build_advance_constant(offset, (int64_t)i * placement->granule), false);
        pieces[i] = is_load ? build_load(piece, address, placement->granule)
                            : build_store(build_component(stored, i), address, placement->granule);
    }
    if (is_load)
        LLVMReplaceAllUsesWith(access,
                               reinterpret(build_from_components(pieces_type, pieces), type));
    LLVMInstructionEraseFromParent(access);
}

static void place_array(struct placement *placement)
{
    struct item_kernel *kernel = placement->kernel;
    unsigned alignment = LLVMGetAlignment(placement->array->variable);
    uint64_t size = ir_size(LLVMGetAllocatedType(placement->array->variable));
    bool has_lanes = !kernel->keeps_vectors && kernel->variant->width != 1;
    if (has_lanes && !placement->array->escapes && size <= MAX_INTERLEAVED_BYTES)
        placement->granule = choose_granule(placement);
    alignment = alignment > placement->granule ? alignment : placement->granule;
    size = ir_round_up(size, alignment);
    uint64_t offset = item_reserve(
        kernel, placement->is_kept ? &kernel->kept_bytes : &kernel->scratch_bytes, size, alignment);

    build_at_entry(kernel->function);
    LLVMValueRef count =
        item_parameter(kernel, placement->is_kept ? PARAMETER_KEPT_COUNT : PARAMETER_SLOT_COUNT);
    LLVMValueRef slot =
        placement->is_kept ? item_kept_index(kernel) : item_parameter(kernel, PARAMETER_SLOT);
    placement->base = build_advance(
        item_parameter(kernel, placement->is_kept ? PARAMETER_KEPT : PARAMETER_SCRATCH),
        build_binary_constant(LLVMMul, build_resize(count, ir.i64, false), (int64_t)offset));
    LLVMValueRef own = build_advance(
        placement->base,
        build_binary_constant(LLVMMul, build_resize(slot, ir.i64, false), (int64_t)size));
    if (placement->granule) {
        placement->count = build_resize(count, ir.i32, false);
        placement->slot = build_resize(slot, ir.i32, false);

        LIST_EACH (LLVMValueRef, access, placement->array->accesses)
            interleave_access(placement, access);
    }
    edit_replace(placement->array->variable, own);
}

static void place_locals(struct item_kernel *kernel)
{
    unsigned parameter = PARAMETER_FIRST_ARGUMENT + kernel->info->argument_count;
    // A masked load that reaches into the guard page before the arena is very slow.
    kernel->local_bytes = kernel->locals.count ? WEFT_LOCAL_ALIGNMENT : 0;
    LIST_EACH (struct item_local *, local, kernel->locals) {
        unsigned alignment = LLVMGetAlignment(local->variable);
        local->offset = item_reserve(kernel, &kernel->local_bytes,
                                     ir_size(LLVMGlobalGetValueType(local->variable)),
                                     alignment > 64 ? alignment : 64);
        edit_replace_global(kernel->function, local->variable,
                            LLVMGetParam(kernel->function, parameter++));
        LLVMSetLinkage(local->variable, LLVMInternalLinkage);
    }
}

void pass_place_memory(struct item_kernel *kernel)
{
    place_locals(kernel);
    llvm_passes_canonicalise(kernel, kernel->function);
    struct cfg *cfg = cfg_build(kernel->function);
    const uint32_t *local_size = kernel->variant->local_size;
    if (kernel->has_barriers && local_size[1] > local_size[0])
        kernel->keeps_by_column =
            plan_region(kernel, cfg, (unsigned[3]){0}).tile.lane_dimension == 1;
    struct list variables = private_array_variables(kernel->function);
    LIST_EACH (LLVMValueRef, variable, variables) {
        struct placement placement = {.kernel = kernel, .array = private_array_find(variable)};
        placement.is_kept = crosses_barrier(&placement, cfg);
        place_array(&placement);
    }
    if (variables.count)
        llvm_passes_tidy(kernel, kernel->function);
}
