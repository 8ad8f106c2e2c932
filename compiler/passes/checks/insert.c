// Needs an inlined kernel that is not yet simplified, so that every access of the source is there.
// Leaves the kernel's footprint, and a check on each access that it does not keep inside its
// object.
//
//     out[index[id]] = in[id];
//     // becomes, where the launch's `id` stays inside `index` and `in`,
//     i = index[id]; check(i); out[i] = in[id];
#include "compiler/analysis/affine.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/checks/branches.h"
#include "compiler/passes/checks/callees.h"
#include "compiler/passes/checks/claims.h"
#include "compiler/passes/checks/expose.h"
#include "compiler/passes/checks/passes.h"
#include "compiler/passes/checks/pointer_origins.h"
#include "compiler/passes/checks/wide_indices.h"

#include <llvm-c/Support.h>

enum { UPDATE_LENGTH = 64 }; // in instructions

struct inserter {
    struct kernel *kernel;
    struct origins *origins;
    struct list tests;     // struct tested_access
    struct map footprints; // from an argument's object, to the two that stand for its footprint
};

static LLVMValueRef argument_block(const struct kernel *kernel)
{
    return LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK);
}

static struct bounds_values build_values(struct origins *origins,
                                         const struct memory_access *access)
{
    const struct origin *origin = origins_build(origins, access->address);
    struct bounds_values values = {origin->index, NULL, origin->description, origin->size,
                                   access->bytes};
    build_before(access->instruction);
    if (origin->object) {
        values.object = bounds_describe_object(origin->object);
        values.size =
            bounds_build_size(origins->kernel, origin->object, argument_block(origins->kernel));
    }
    // A look-up may have named the wrong one of two objects that touch or overlap.
    LLVMValueRef is_excused = build_compare_constant(LLVMIntEQ, access->bytes, 0);
    if (origin->is_looked_up)
        is_excused =
            build_binary(LLVMOr, is_excused,
                         origins_build_is_inside_any(origins, access->address, access->bytes));
    if (!LLVMIsNull(is_excused)) {
        values.index = build_select(is_excused, build_i64(0), values.index);
        values.size =
            build_select(is_excused, build_i64((int64_t)BOUNDS_UNKNOWN_SIZE), values.size);
    }
    values.limit = bounds_build_limit(values.size, access->bytes, origin->shift);
    return values;
}

static void add_check(const struct inserter *inserter, struct memory_access *access,
                      const struct bounds_object *object, unsigned shift,
                      const struct bounds_values *values)
{
    struct bounds_check *check = SCRATCH_NEW(struct bounds_check, 1);
    check->object = access->site.bytes ? object : NULL;
    check->shift = shift;
    list_add(&check->sites, &access->site);
    bounds_build_check(inserter->kernel, check, values);
}

// An `int` index is compared as one, which takes half the vectors and keeps its stride exact.
static LLVMValueRef build_is_inside(const struct kernel *kernel, const struct bounds_values *values)
{
    struct affine form;
    bool has_one_term = kernel_assumes(kernel, WEFT_ASSUME_SMALL) &&
                        affine_of(values->index, &(struct affine_rules){0}, &form) &&
                        form.count == 1 && form.terms[0].scale > 0 &&
                        form.terms[0].scale <= BOUNDS_MAX_FACTOR &&
                        form.constant >= -BOUNDS_MAX_FACTOR && form.constant <= BOUNDS_MAX_FACTOR;
    LLVMOpcode opcode = has_one_term ? ir_opcode(form.terms[0].value) : 0;
    if ((opcode != LLVMSExt && opcode != LLVMZExt) || LLVMTypeOf(form.terms[0].value) != ir.i64 ||
        ir_bits(LLVMTypeOf(LLVMGetOperand(form.terms[0].value, 0))) > 32)
        return build_compare(LLVMIntULT, values->index, values->limit);
    LLVMValueRef term =
        build_resize(LLVMGetOperand(form.terms[0].value, 0), ir.i32, opcode == LLVMSExt);
    struct bounds_window window = bounds_build_window(build_i64(form.constant), values->limit,
                                                      form.terms[0].scale, opcode == LLVMSExt);
    return build_compare(LLVMIntULT, build_binary(LLVMSub, term, window.first), window.count);
}

// An argument may have any size, and an array's is known.
static bool may_straddle(const struct origin *origin, uint64_t bytes)
{
    const struct bounds_object *object = origin->object;
    if (!object || object->kind == WEFT_OBJECT_ARGUMENT || !bytes ||
        bytes > UINT64_C(1) << origin->shift)
        return true;
    uint64_t last = object->size % (UINT64_C(1) << origin->shift);
    return last && last < bytes;
}

static void add_test(struct inserter *inserter, const struct memory_access *access,
                     const struct origin *origin, const struct bounds_values *values)
{
    struct tested_access *test = SCRATCH_NEW(struct tested_access, 1);
    *test =
        (struct tested_access){.access = access,
                               .object = origin->object,
                               .is_inside = build_is_inside(inserter->kernel, values),
                               .description = values->object,
                               .size = values->size,
                               .offset = build_binary_constant(
                                   LLVMShl, values->index, origin->shift), // as the address wraps
                               .may_straddle = may_straddle(origin, access->site.bytes)};
    list_add(&inserter->tests, test);
}

static const struct bounds_object *
footprint_of(struct inserter *inserter, const struct bounds_object *argument, unsigned kinds)
{
    struct bounds_object *both = map_get(&inserter->footprints, argument);
    if (!both) {
        both = SCRATCH_NEW(struct bounds_object, 2);
        both[0] = both[1] = *argument;
        both[0].footprint = WEFT_ACCESS_READ;
        both[1].footprint = WEFT_ACCESS_WRITE;
        map_put(&inserter->footprints, argument, both);
    }
    return &both[kinds != WEFT_ACCESS_READ];
}

// Tests a claimed access against its buffer's footprint, or else against its object.
static void verify_claim(struct inserter *inserter, struct memory_access *access,
                         const struct origin *origin, struct bounds_values values)
{
    const struct kernel *kernel = inserter->kernel;
    const struct bounds_object *object = origin->object;
    access->site.kind = WEFT_VIOLATION_FOOTPRINT;
    if (!object || object->kind != WEFT_OBJECT_ARGUMENT || !access->site.bytes ||
        kernel->arguments[object->argument].kind == WEFT_ARGUMENT_LOCAL) {
        add_check(inserter, access, object, origin->shift, &values);
        return;
    }
    const struct bounds_object *footprint = footprint_of(inserter, object, access->kinds);
    LLVMValueRef moved =
        build_binary(LLVMSub, bounds_build_before(kernel, footprint, argument_block(kernel)),
                     bounds_build_before(kernel, object, argument_block(kernel)));
    values.index =
        build_advance(build_binary_constant(LLVMShl, values.index, origin->shift), moved);
    add_check(inserter, access, footprint, 0, &values);
}

// In `a[i] += x`, a stray read leads straight to a write that fails the command.
static bool is_written_next(const struct memory_access *access)
{
    LLVMValueRef at = access->instruction;
    for (unsigned distance = 0; LLVMIsALoadInst(access->instruction) && distance < UPDATE_LENGTH;
         distance++) {
        at = LLVMGetNextInstruction(at);
        if (!at || (ir_has_effects(at) && !bounds_is_check(at)))
            return at && LLVMIsAStoreInst(at) && ir_address(at) == access->address &&
                   ir_access_type(at) == LLVMTypeOf(access->instruction);
    }
    return false;
}

static void protect(struct inserter *inserter, struct memory_access *access)
{
    const struct origin *origin = origins_of(inserter->origins, access->address);
    enum weft_bounds_mode mode = inserter->kernel->variant->bounds;
    if (origin->object == inserter->origins->objects->unchecked)
        return;
    struct bounds_values values = build_values(inserter->origins, access);
    inserter->kernel->facts.has_checks = true;
    if (!access->is_claimed)
        inserter->kernel->facts.hazard = WEFT_HAZARD_CHECK;
    if (mode == WEFT_BOUNDS_GUARD && !access->is_claimed && is_written_next(access)) {
        access->site.kind = WEFT_VIOLATION_WRITE;
        access->kinds |= WEFT_ACCESS_WRITE;
    }
    if (access->is_claimed)
        verify_claim(inserter, access, origin, values);
    else if (mode == WEFT_BOUNDS_FAIL ||
             (mode == WEFT_BOUNDS_GUARD && access->kinds & WEFT_ACCESS_WRITE))
        add_check(inserter, access, origin->object, origin->shift, &values);
    else
        add_test(inserter, access, origin, &values);
}

// A pointer that a call passes, and the operand from which its bounds follow.
struct passed_pointer {
    LLVMValueRef call, pointer;
    unsigned first;
};

static struct list find_passed_pointers(LLVMValueRef function)
{
    struct list passed = {0};
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (call, block)
            for (unsigned i = 0; ir_callee(call) && i < LLVMGetNumArgOperands(call); i++) {
                unsigned first = callees_bounds_parameter(ir_callee(call), i);
                if (!first)
                    continue;
                struct passed_pointer *entry = SCRATCH_NEW(struct passed_pointer, 1);
                *entry = (struct passed_pointer){call, LLVMGetOperand(call, i), first};
                list_add(&passed, entry);
            }
    return passed;
}

static void pass_bounds(struct origins *origins, const struct passed_pointer *passed)
{
    struct origin origin = origins_build_chosen(origins, passed->pointer, passed->call);
    // A look-up may name the wrong one of two objects that touch, and only this function can tell.
    if (origins_of(origins, passed->pointer)->is_looked_up) {
        origin.index = build_i64(BOUNDS_UNKNOWN_SIZE / 2);
        origin.size = build_i64(BOUNDS_UNKNOWN_SIZE);
    }
    LLVMSetOperand(passed->call, passed->first + CALLEE_OFFSET, origin.index);
    LLVMSetOperand(passed->call, passed->first + CALLEE_SIZE, origin.size);
    LLVMSetOperand(passed->call, passed->first + CALLEE_OBJECT, origin.description);
}

static void protect_all(struct kernel *kernel, struct objects *objects, const struct list *accesses,
                        const struct list *passed)
{
    struct list wanted = {0}, pointers = {0};
    LIST_EACH (struct memory_access *, access, *accesses)
        if (!access->is_claimed || kernel->variant->verify & WEFT_VERIFY_FOOTPRINTS) {
            list_add(&wanted, access);
            list_add(&pointers, access->address);
        }
    LIST_EACH (const struct passed_pointer *, entry, *passed)
        list_add(&pointers, entry->pointer);
    struct inserter inserter = {.kernel = kernel, .origins = origins_find(objects, &pointers)};
    LIST_EACH (struct memory_access *, access, wanted)
        protect(&inserter, access);
    LIST_EACH (const struct passed_pointer *, entry, *passed)
        pass_bounds(inserter.origins, entry);
    branches_build(kernel, &inserter.tests);
}

// LLVM would store it member by member, and those that are inside would land.
static bool is_dropped_whole(const struct kernel *kernel, const struct memory_access *access)
{
    return kernel->variant->bounds == WEFT_BOUNDS_DROP && access->kinds == WEFT_ACCESS_WRITE &&
           ir_calls_intrinsic(access->instruction, "llvm.memcpy") &&
           LLVMIsAAllocaInst(ir_pointer_root(LLVMGetOperand(access->instruction, 1)));
}

// The accesses that are not plainly inside their objects, or only those that cannot wait for SROA.
static struct list find_accesses(struct objects *objects, LLVMValueRef function, bool is_early)
{
    struct list all = accesses_find(function), found = {0};
    LIST_EACH (struct memory_access *, access, all) {
        bool is_inside = false;
        bool is_plain =
            objects_is_fixed_access(objects, access->address, access->site.bytes, &is_inside);
        if (!is_inside && (is_plain || !is_early || is_dropped_whole(objects->kernel, access)))
            list_add(&found, access);
    }
    return found;
}

// Indices and pointers in private structs become values. LLVM deletes the accesses that are plainly
// outside on the way, so those get their checks first. Where a stray write is survived, what it
// stored must not be passed on to a load.
static void expose_values(struct kernel *kernel, LLVMValueRef function)
{
    run_llvm(kernel, function, "unreachableblockelim");
    expose_argument_copies(function);
    if (kernel->facts.shows_variables) {
        expose_pointer_variables(kernel, function);
        return;
    }
    struct objects *objects = objects_start(kernel);
    struct list outside = find_accesses(objects, function, true);
    protect_all(kernel, objects, &outside, &(struct list){0});
    // In `x = a[i]; if (i < n) a[i] = y;` LLVM would store either value, and the read may be a
    // stray.
    LLVMParseCommandLineOptions(
        2, (const char *[]){"weftc", "-simplifycfg-hoist-cond-stores=false"}, "");
    run_llvm(kernel, function,
             kernel->variant->bounds == WEFT_BOUNDS_DROP
                 ? "sroa,instsimplify,simplifycfg,loop-simplify"
                 : "sroa,early-cse,simplifycfg,loop-simplify");
    LLVMParseCommandLineOptions(2, (const char *[]){"weftc", "-simplifycfg-hoist-cond-stores=true"},
                                "");
    if (function == kernel->function)
        expose_member_pointers(kernel);
}

void pass_check_bounds(struct kernel *kernel)
{
    if (kernel->variant->bounds == WEFT_BOUNDS_OFF)
        return;
    kernel->bounds = SCRATCH_NEW(struct bounds, 1);
    struct list functions = callees_extend(kernel);
    list_add(&functions, kernel->function);
    LIST_EACH (LLVMValueRef, function, functions) {
        expose_values(kernel, function);
        struct objects *objects = objects_start(kernel);
        struct list accesses = find_accesses(objects, function, false);
        struct list passed = find_passed_pointers(function);
        if (function == kernel->function && !kernel->facts.debug)
            claims_make(objects, &accesses);
        protect_all(kernel, objects, &accesses, &passed);
        if (function == kernel->function)
            wide_indices_split(kernel, &accesses);
    }
    if (!kernel->bounds->checks.count && kernel->variant->bounds != WEFT_BOUNDS_FAIL)
        kernel->bounds = NULL;
}
