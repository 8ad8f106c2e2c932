// Needs an inlined kernel that is not yet simplified, so that every access of the source is there.
// Leaves a check before each access that may be outside its object, or in `drop` mode a branch
// around it.
//
//     out[i] = x;
//     // becomes
//     check(i); out[i] = x;
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/checks/passes.h"
#include "compiler/passes/checks/pointer_origins.h"

struct access {
    LLVMValueRef instruction, address, bytes;
    struct bounds_site site;
    LLVMValueRef is_inside; // in `drop` mode, unless it surely is
};

static void add_access(struct list *accesses, LLVMValueRef instruction, LLVMValueRef address,
                       LLVMValueRef bytes, enum weft_violation_kind kind)
{
    if (LLVMIsNull(bytes))
        return;
    struct access *access = SCRATCH_NEW(struct access, 1);
    *access = (struct access){instruction, address, bytes, bounds_site_of(instruction, kind), NULL};
    access->site.bytes = LLVMIsAConstantInt(bytes) ? LLVMConstIntGetZExtValue(bytes) : 0;
    list_add(accesses, access);
}

static struct list find_accesses(LLVMValueRef function)
{
    struct list accesses = {0}, instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        if (ir_address(instruction)) {
            uint64_t bytes = LLVMStoreSizeOfType(ir.layout, ir_access_type(instruction));
            add_access(&accesses, instruction, ir_address(instruction), build_i64((int64_t)bytes),
                       LLVMIsALoadInst(instruction) ? WEFT_VIOLATION_READ : WEFT_VIOLATION_WRITE);
        } else if (ir_is_memory_copy(instruction)) {
            build_before(instruction);
            LLVMValueRef from = LLVMGetOperand(instruction, 1);
            LLVMValueRef bytes = build_resize(LLVMGetOperand(instruction, 2), ir.i64, false);
            if (ir_is_pointer(LLVMTypeOf(from)))
                add_access(&accesses, instruction, from, bytes, WEFT_VIOLATION_READ);
            add_access(&accesses, instruction, LLVMGetOperand(instruction, 0), bytes,
                       WEFT_VIOLATION_WRITE);
        }
    }
    return accesses;
}

static struct origins *trace(const struct kernel *kernel, const struct list *accesses)
{
    struct list addresses = {0};
    LIST_EACH (const struct access *, access, *accesses)
        list_add(&addresses, access->address);
    return origins_find(kernel, &addresses);
}

static struct bounds_values build_values(struct origins *origins, const struct access *access)
{
    const struct kernel *kernel = origins->kernel;
    const struct origin *origin = origins_build(origins, access->address);
    struct bounds_values values = {origin->index, NULL, origin->number, origin->size,
                                   access->bytes};
    build_before(access->instruction);
    if (origin->object) {
        values.object = build_i64(origin->object->number);
        values.size = bounds_build_size(kernel, origin->object,
                                        kernel_parameter(kernel, PARAMETER_ARGUMENT_BLOCK));
    }
    // A look-up may have named the wrong one of two objects that touch or overlap.
    LLVMValueRef is_excused = build_compare_constant(LLVMIntEQ, access->bytes, 0);
    if (origin->is_looked_up)
        is_excused =
            build_binary(LLVMOr, is_excused,
                         origins_build_is_inside_any(origins, access->address, access->bytes));
    if (!LLVMIsNull(is_excused))
        values.size =
            build_select(is_excused, build_i64((int64_t)BOUNDS_UNKNOWN_SIZE), values.size);
    values.limit = bounds_build_limit(values.size, access->bytes, origin->shift);
    return values;
}

// Returns the test that `drop` mode needs, or NULL.
static LLVMValueRef check_access(struct origins *origins, struct access *access)
{
    const struct origin *origin = origins_of(origins, access->address);
    if (origin->object == origins->unchecked)
        return NULL;
    struct bounds_values values = build_values(origins, access);
    LLVMValueRef is_inside = build_compare(LLVMIntULT, values.index, values.limit);
    if (is_inside == LLVMConstAllOnes(ir.i1))
        return NULL;
    if (origins->kernel->variant->bounds == WEFT_BOUNDS_DROP)
        return build_binary(LLVMOr, is_inside,
                            LLVMBuildNot(ir.builder, bounds_build_is_known(values.size), ""));
    struct bounds_check *check = SCRATCH_NEW(struct bounds_check, 1);
    check->object = access->site.bytes ? origin->object : NULL;
    check->shift = origin->shift;
    list_add(&check->sites, &access->site);
    bounds_build_check(origins->kernel, check, &values);
    return NULL;
}

// What a dropped access gives. A compare-and-swap acts as if it had read zero, so its loop ends.
static LLVMValueRef dropped_result(LLVMValueRef instruction)
{
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(instruction));
    if (ir_opcode(instruction) != LLVMAtomicCmpXchg)
        return zero;
    return LLVMBuildInsertValue(
        ir.builder, zero, LLVMBuildIsNull(ir.builder, LLVMGetOperand(instruction, 1), ""), 1, "");
}

// Leaves the instruction alone in a block. Returns the block that runs in its place.
static LLVMBasicBlockRef skip_unless(LLVMValueRef condition, LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    LLVMBasicBlockRef after = LLVMGetInstructionParent(instruction);
    edit_split_before(next);
    LLVMBuildBr(ir.builder, after);
    edit_split_before(instruction);
    LLVMBasicBlockRef skipped = build_block("dropped");
    build_branch(condition, LLVMGetInstructionParent(instruction), skipped, BUILD_LIKELY);
    build_enter(skipped);
    build_before(LLVMBuildBr(ir.builder, after));
    return skipped;
}

static void drop_outside(const struct access *access)
{
    LLVMValueRef instruction = access->instruction, next = LLVMGetNextInstruction(instruction);
    LLVMBasicBlockRef blocks[] = {skip_unless(access->is_inside, instruction),
                                  LLVMGetInstructionParent(instruction)};
    if (!ir_address(instruction) && access->site.kind == WEFT_VIOLATION_READ)
        LLVMBuildMemSet(ir.builder, LLVMGetOperand(instruction, 0), LLVMConstNull(ir.i8),
                        access->bytes, 1);
    if (LLVMTypeOf(instruction) == ir.none)
        return;
    LLVMValueRef results[] = {dropped_result(instruction), instruction};
    LLVMPositionBuilderBeforeInstrAndDbgRecords(ir.builder, next);
    LLVMValueRef result = LLVMBuildPhi(ir.builder, LLVMTypeOf(instruction), "");
    LLVMReplaceAllUsesWith(instruction, result);
    LLVMAddIncoming(result, results, blocks, 2);
}

// Puts a call in the place of the access's check, to be traced again later.
static struct access *postpone(struct access *access)
{
    LLVMTypeRef types[] = {LLVMTypeOf(access->address), ir.i64};
    const char *name = scratch_format("weft.access.%u", LLVMGetPointerAddressSpace(types[0]));
    LLVMValueRef function = LLVMGetNamedFunction(ir.module, name);
    if (!function)
        function = LLVMAddFunction(ir.module, name, LLVMFunctionType(ir.i1, types, 2, false));
    build_before(access->instruction);
    struct access *later = SCRATCH_NEW(struct access, 1);
    *later = *access;
    later->instruction = build_call(function, (LLVMValueRef[]){access->address, access->bytes});
    return later;
}

// Most pointers in memory are members of private structs, and have a root once those are taken
// apart. That has to wait for the other checks, since it deletes accesses that are plainly outside.
static void check_postponed(struct kernel *kernel, const struct list *accesses)
{
    if (!kernel->facts.debug)
        run_llvm(kernel, kernel->function, "sroa<preserve-cfg>");
    LIST_EACH (struct access *, access, *accesses) {
        access->address = LLVMGetOperand(access->instruction, 0);
        access->bytes = LLVMGetOperand(access->instruction, 1);
    }
    struct origins *origins = trace(kernel, accesses);
    LIST_EACH (struct access *, access, *accesses) {
        LLVMValueRef is_inside = check_access(origins, access);
        access->is_inside = is_inside ? is_inside : LLVMConstAllOnes(ir.i1);
    }
    LIST_EACH (const struct access *, access, *accesses)
        edit_replace(access->instruction, access->is_inside);
}

void pass_check_bounds(struct kernel *kernel)
{
    if (kernel->variant->bounds == WEFT_BOUNDS_OFF)
        return;
    kernel->bounds = SCRATCH_NEW(struct bounds, 1);
    run_llvm(kernel, kernel->function, "unreachableblockelim");
    struct list accesses = find_accesses(kernel->function), postponed = {0};
    struct origins *origins = trace(kernel, &accesses);
    LIST_EACH (struct access *, access, accesses) {
        if (origins_of(origins, access->address)->is_looked_up) {
            struct access *later = postpone(access);
            list_add(&postponed, later);
            access->is_inside = later->instruction;
        } else {
            access->is_inside = check_access(origins, access);
        }
    }
    // Backwards, so that the test of a copy's destination also covers filling it with zeros.
    for (unsigned i = accesses.count; kernel->variant->bounds == WEFT_BOUNDS_DROP && i-- > 0;)
        if (((const struct access *)accesses.items[i])->is_inside)
            drop_outside(accesses.items[i]);
    if (postponed.count)
        check_postponed(kernel, &postponed);
}
