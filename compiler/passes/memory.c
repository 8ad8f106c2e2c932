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
#include "compiler/vectorise/plan.h"

// Offsets into an interleaved array then fit 32 bits at any group size.
enum { MAX_INTERLEAVED_BYTES = 256 * 1024 };

struct array {
    struct item_kernel *kernel;
    LLVMValueRef variable;
    struct list pointers; // derived from it, itself first
    struct list accesses;
    bool escapes;
    bool is_kept; // across a barrier

    unsigned granule;
    LLVMValueRef base, count, slot;
    struct map offsets;
};

static void find_accesses(struct array *array)
{
    struct map derived = {0};
    list_add(&array->pointers, array->variable);
    map_mark(&derived, array->variable);
    LIST_EACH (LLVMValueRef, pointer, array->pointers) {
        struct list users = ir_users(pointer);
        LIST_EACH (LLVMValueRef, user, users) {
            LLVMOpcode opcode = ir_opcode(user);
            if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMPHI ||
                opcode == LLVMSelect) {
                if (map_mark(&derived, user))
                    list_add(&array->pointers, user);
            } else if (opcode == LLVMLoad ||
                       (opcode == LLVMStore && LLVMGetOperand(user, 0) != pointer)) {
                list_add(&array->accesses, user);
            } else {
                array->escapes = true;
            }
        }
    }
    LIST_EACH (LLVMValueRef, pointer, array->pointers)
        for (unsigned i = 0; i < ir_operand_count(pointer); i++) {
            LLVMValueRef operand = LLVMGetOperand(pointer, i);
            array->escapes |= ir_is_pointer(LLVMTypeOf(operand)) && !map_get(&derived, operand);
        }
}

// Whether some barrier lies on a path from one access to another.
static bool crosses_barrier(const struct array *array, const struct cfg *cfg)
{
    if (!array->kernel->has_barriers || array->escapes)
        return array->kernel->has_barriers;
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

// The commonest element size, lowered until every access covers whole granules or lies within one.
// 0 when the array cannot be interleaved.
static unsigned choose_granule(const struct array *array)
{
    unsigned votes[9] = {0}, granule = 1;
    LIST_EACH (LLVMValueRef, access, array->accesses) {
        LLVMTypeRef type = ir_access_type(access), element = ir_element_type(type);
        if (ir_is_aggregate(type) || ir_is_atomic(access) || ir_size(element) > 8 ||
            ir_bits(element) != 8 * ir_size(element) ||
            (ir_is_vector(type) && ir_is_pointer(element)))
            return 0;
        votes[ir_size(element)]++;
    }
    for (unsigned size = 2; size <= 8; size *= 2)
        granule = votes[size] >= votes[granule] ? size : granule;
    for (unsigned i = 0; i < array->accesses.count;) {
        LLVMValueRef access = array->accesses.items[i];
        unsigned bytes = ir_bits(ir_access_type(access)) / 8, alignment = LLVMGetAlignment(access);
        bool fits =
            bytes < granule ? alignment >= bytes : alignment >= granule && !(bytes % granule);
        granule = fits ? granule : granule / 2;
        i = fits ? i + 1 : 0;
    }
    return granule;
}

// How far a derived pointer is into the array.
static LLVMValueRef offset_of(struct array *array, LLVMValueRef pointer)
{
    LLVMValueRef offset = map_get(&array->offsets, pointer);
    if (offset)
        return offset;
    LLVMOpcode opcode = ir_opcode(pointer);
    if (opcode == LLVMPHI) {
        build_before(pointer);
        offset = LLVMBuildPhi(ir.builder, ir.i32, "");
        map_put(&array->offsets, pointer, offset);
        for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++) {
            LLVMValueRef value = offset_of(array, LLVMGetIncomingValue(pointer, i));
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(pointer, i);
            LLVMAddIncoming(offset, &value, &from, 1);
        }
    } else if (opcode == LLVMSelect) {
        LLVMValueRef chosen = offset_of(array, LLVMGetOperand(pointer, 1));
        LLVMValueRef otherwise = offset_of(array, LLVMGetOperand(pointer, 2));
        build_before(pointer);
        offset = build_select(LLVMGetOperand(pointer, 0), chosen, otherwise);
    } else {
        offset = offset_of(array, LLVMGetOperand(pointer, 0));
    }
    if (opcode == LLVMGetElementPtr) {
        struct ir_offsets step = ir_gep_offsets(pointer);
        build_before(pointer);
        for (unsigned i = 0; i < step.count; i++) {
            LLVMValueRef index = build_resize(step.terms[i].index, ir.i32, true);
            offset =
                build_advance(offset, build_binary_constant(LLVMMul, index, step.terms[i].scale));
        }
        offset = build_advance_constant(offset, step.offset);
    }
    map_put(&array->offsets, pointer, offset);
    return offset;
}

static LLVMValueRef interleaved_address(const struct array *array, LLVMValueRef offset,
                                        bool within_granule)
{
    LLVMValueRef own = build_binary_constant(LLVMMul, array->slot, array->granule);
    if (within_granule) {
        own = build_advance(own, build_binary_constant(LLVMAnd, offset, array->granule - 1));
        offset = build_binary_constant(LLVMAnd, offset, -(int64_t)array->granule);
    }
    LLVMValueRef row = LLVMBuildNSWMul(ir.builder, offset, array->count, "");
    LLVMValueRef total = LLVMBuildNSWAdd(ir.builder, row, own, "");
    return build_advance(array->base, build_resize(total, ir.i64, true));
}

static LLVMValueRef reinterpret(LLVMValueRef value, LLVMTypeRef type)
{
    if (ir_is_pointer(LLVMTypeOf(value)))
        value = build_cast(LLVMPtrToInt, value, ir.i64);
    if (ir_is_pointer(type))
        return build_cast(LLVMIntToPtr, build_cast(LLVMBitCast, value, ir.i64), type);
    return build_cast(LLVMBitCast, value, type);
}

static void interleave_access(struct array *array, LLVMValueRef access)
{
    LLVMValueRef offset = offset_of(array, ir_address(access));
    LLVMTypeRef type = ir_access_type(access), piece = ir_element_type(type);
    unsigned count = ir_bits(type) / 8 / array->granule;
    bool is_load = ir_opcode(access) == LLVMLoad;
    build_before(access);
    if (count <= 1) {
        LLVMSetOperand(access, !is_load, interleaved_address(array, offset, !count));
        if (LLVMGetAlignment(access) > array->granule)
            LLVMSetAlignment(access, array->granule);
        return;
    }
    if (ir_size(piece) != array->granule)
        piece = LLVMIntTypeInContext(ir.context, 8 * array->granule);
    LLVMTypeRef pieces_type = LLVMVectorType(piece, count);
    LLVMValueRef pieces[count];
    LLVMValueRef stored = is_load ? NULL : reinterpret(LLVMGetOperand(access, 0), pieces_type);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef address = interleaved_address(
            array, build_advance_constant(offset, (int64_t)i * array->granule), false);
        pieces[i] = is_load ? build_load(piece, address, array->granule)
                            : build_store(build_component(stored, i), address, array->granule);
    }
    if (is_load)
        LLVMReplaceAllUsesWith(access,
                               reinterpret(build_from_components(pieces_type, pieces), type));
    LLVMInstructionEraseFromParent(access);
}

static void place_array(struct array *array)
{
    struct item_kernel *kernel = array->kernel;
    unsigned alignment = LLVMGetAlignment(array->variable);
    uint64_t size = ir_size(LLVMGetAllocatedType(array->variable));
    bool has_lanes = !kernel->keeps_vectors && kernel->variant->width != 1;
    if (has_lanes && !array->escapes && size <= MAX_INTERLEAVED_BYTES)
        array->granule = choose_granule(array);
    alignment = alignment > array->granule ? alignment : array->granule;
    size = ir_round_up(size, alignment);
    uint64_t offset = item_reserve(
        kernel, array->is_kept ? &kernel->kept_bytes : &kernel->scratch_bytes, size, alignment);

    build_at_entry(kernel->function);
    LLVMValueRef count =
        item_parameter(kernel, array->is_kept ? PARAMETER_KEPT_COUNT : PARAMETER_SLOT_COUNT);
    LLVMValueRef slot =
        array->is_kept ? item_kept_index(kernel) : item_parameter(kernel, PARAMETER_SLOT);
    array->base = build_advance(
        item_parameter(kernel, array->is_kept ? PARAMETER_KEPT : PARAMETER_SCRATCH),
        build_binary_constant(LLVMMul, build_resize(count, ir.i64, false), (int64_t)offset));
    LLVMValueRef own =
        build_advance(array->base, build_binary_constant(LLVMMul, build_resize(slot, ir.i64, false),
                                                         (int64_t)size));
    if (array->granule) {
        array->count = build_resize(count, ir.i32, false);
        array->slot = build_resize(slot, ir.i32, false);
        map_put(&array->offsets, array->variable, build_i32(0));
        LIST_EACH (LLVMValueRef, access, array->accesses)
            interleave_access(array, access);
    }
    edit_replace(array->variable, own);
}

static void place_locals(struct item_kernel *kernel)
{
    unsigned parameter = PARAMETER_FIRST_ARGUMENT + kernel->info->argument_count;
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
    struct list instructions = ir_instructions(kernel->function), variables = {0};
    LIST_EACH (LLVMValueRef, instruction, instructions)
        if (LLVMIsAAllocaInst(instruction))
            list_add(&variables, instruction);
    LIST_EACH (LLVMValueRef, variable, variables) {
        struct array array = {.kernel = kernel, .variable = variable};
        find_accesses(&array);
        array.is_kept = crosses_barrier(&array, cfg);
        place_array(&array);
    }
    if (variables.count)
        llvm_passes_tidy(kernel, kernel->function);
}
