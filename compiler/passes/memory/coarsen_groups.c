// Groups that are one work-item wide, as for a vertical blur, walk down columns of memory.
// *Coarsening* runs several as one wide group instead, with their local memory interleaved.
//
// Needs a canonical item function whose local variables are parameters. Groups qualify if they are
// known to be one work-item wide, never wait for each other, use no sub-group, and reach their
// local memory only by loads and stores that can be interleaved. Where that saves gathers, leaves
// the kernel with a group that is a vector of those wide.
//
//     column[y] = in[y * width + get_group_id(0)];
//     // becomes, for x from 0 to 15 in one group,
//     column[y][x] = in[y * width + get_group_id(0) + x];
#include "compiler/analysis/access_kinds.h"
#include "compiler/analysis/uniformity.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/memory/interleave.h"
#include "compiler/passes/memory/passes.h"
#include "compiler/target/target.h"

// Fewer groups than this could not keep every core busy once they are coarsened.
enum { MIN_GROUPS = 64 };

// In `fail` mode each group's work-items must be seen to reach the same barriers, and the race
// checker follows one group at a time.
static bool may_form(const struct kernel *kernel)
{
    const struct weft_variant *variant = kernel->variant;
    return !kernel->facts.may_wait && !kernel->facts.merged[0] && !kernel->keeps_vectors &&
           !variant->width && !kernel_is_scalar(kernel) && !kernel->facts.uses_sub_groups &&
           variant->bounds != WEFT_BOUNDS_FAIL && !variant->checks &&
           kernel_assumes(kernel, WEFT_ASSUME_SMALL) && variant->local_size[0] == 1 &&
           variant->local_size[1] > 1 &&
           (variant->extent_hint[0] >= MIN_GROUPS || variant->global_size[0] >= MIN_GROUPS);
}

// Fails if some local memory cannot be interleaved.
static bool find_local_arrays(LLVMValueRef function, struct list *arrays)
{
    for (unsigned i = PARAMETER_FIRST_ARGUMENT; i < LLVMCountParams(function); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
        if (!ir_is_pointer(type) || LLVMGetPointerAddressSpace(type) != IR_LOCAL)
            continue;
        struct array_uses *array = array_uses_find(LLVMGetParam(function, i));
        if (!interleave_granule(array))
            return false;
        list_add(arrays, array);
    }
    return true;
}

// Makes the position in dimension 0 count the groups that run as one.
static void widen(struct kernel *kernel, unsigned size)
{
    struct weft_variant *variant = SCRATCH_NEW(struct weft_variant, 1);
    *variant = *kernel->variant;
    variant->local_size[0] = kernel->coarsening = size;
    kernel->variant = variant;
    ir_remove_attribute(kernel->function, PARAMETER_POSITION + 1, "range");
    build_at_entry(kernel->function);
    for (unsigned i = PARAMETER_GROUP_ID; i <= PARAMETER_GROUP_ORIGIN; i += 3) {
        LLVMValueRef first = kernel_parameter(kernel, i);
        struct list users = ir_users(first);
        LLVMValueRef own =
            LLVMBuildNSWAdd(ir.builder, first, kernel_parameter(kernel, PARAMETER_POSITION), "");
        LIST_EACH (LLVMValueRef, user, users)
            edit_replace_operand(user, first, own);
    }
}

static unsigned count_scattered(const struct kernel *kernel, unsigned dimension, unsigned lanes)
{
    struct tile tile = {{lanes, 1, 1}, dimension, !dimension};
    const struct shapes *shapes =
        uniformity_analyse(kernel, cfg_build(kernel->function), tile, SHAPE_FULL_TILE);
    struct list instructions = ir_instructions(kernel->function);
    unsigned count = 0;
    LIST_EACH (LLVMValueRef, access, instructions) {
        LLVMValueRef address = ir_address(access);
        if (address &&
            LLVMGetPointerAddressSpace(LLVMTypeOf(ir_pointer_root(address))) == IR_GLOBAL)
            count +=
                access_classify(access_of(access), lanes, shape_likely(shapes_of(shapes, address)))
                    .kind >= ACCESS_GATHER;
    }
    return count;
}

static bool pays(const struct kernel *kernel, unsigned size)
{
    struct kernel trial = *kernel;
    trial.function = edit_copy_function(kernel->function, "weft.trial");
    widen(&trial, size);
    bool is_better = count_scattered(&trial, 0, size) < count_scattered(&trial, 1, size);
    LLVMDeleteFunction(trial.function);
    return is_better;
}

void pass_coarsen_groups(struct kernel *kernel)
{
    unsigned size = target_get()->vector_bits / 32;
    struct list arrays = {0};
    if (!may_form(kernel) || !find_local_arrays(kernel->function, &arrays) || !pays(kernel, size))
        return;
    widen(kernel, size);
    kernel_note(kernel, WEFT_OPT_COARSEN_GROUPS);
    LIST_EACH (struct array_uses *, array, arrays) {
        struct interleaving layout = {interleave_granule(array), array->variable, build_i32(size),
                                      LLVMGetParam(kernel->function, PARAMETER_POSITION)};
        LIST_EACH (LLVMValueRef, access, array->accesses)
            interleave_access(array, &layout, access);
    }
    run_llvm_tidy_unless_arrays(kernel);
}
