// Needs the kernel with its bounds checks, and with the sources and uses of unset values marked. In
// a variant that checks, leaves no mark, a shadow beside each value that may be unset, and a report
// where such a value is used. All that it adds to memory has the metadata `weft.shadow`.
//
// A kernel that reads buffers gets two bodies. Most launches read only buffers that are wholly set,
// and run the one that has no shadow for what comes from them.
//
//     out[i] = tile[j] + 1;
//     // becomes
//     if (tile_shadow[j]) report(); if (out_cells) out_cells[i] = FULL; out[i] = tile[j] + 1;
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/unset/driver_calls.h"
#include "compiler/passes/unset/instrument.h"
#include "compiler/passes/unset/marks.h"
#include "compiler/passes/unset/passes.h"

// A kernel of more instructions takes too long to compile twice, and each body has its own arrays.
enum { LARGEST_COPIED = 4000, MOST_COPIED_BYTES = 4096 };

enum buffer_use { BUFFER_OTHER, BUFFER_READ, BUFFER_LOST };

struct bodies {
    LLVMValueRef exact, trusting; // the second may be NULL
    enum buffer_use *uses;        // by argument
};

// Two arguments may be one buffer, so one that is written unseen may take all others along.
static enum buffer_use *find_buffer_uses(const struct kernel *kernel,
                                         const struct families *families)
{
    unsigned count = kernel->facts.argument_count, argument;
    enum buffer_use *uses = SCRATCH_NEW(enum buffer_use, count + 1);
    bool loses_any = false;
    LIST_EACH (const struct family *, family, families->all)
        LIST_EACH (LLVMValueRef, root, family->roots) {
            if (!families_is_buffer(kernel, root, &argument))
                continue;
            if (family->kind == FAMILY_BUFFER)
                uses[argument] = family->is_read ? BUFFER_READ : BUFFER_OTHER;
            else if (kernel->arguments[argument].access & WEFT_ACCESS_WRITE)
                uses[argument] = BUFFER_LOST;
            loses_any |= uses[argument] == BUFFER_LOST;
        }
    for (unsigned i = 0; loses_any && !kernel_assumes(kernel, WEFT_ASSUME_DISJOINT) && i < count;
         i++)
        uses[i] = uses[i] == BUFFER_READ ? BUFFER_LOST : uses[i];
    return uses;
}

static bool has_use(const struct kernel *kernel, const struct bodies *bodies, enum buffer_use use)
{
    for (unsigned i = 0; i < kernel->facts.argument_count; i++)
        if (bodies->uses[i] == use)
            return true;
    return false;
}

static struct bodies instrument_bodies(const struct kernel *kernel, struct unset_origins *origins,
                                       struct local_shadows *locals)
{
    struct bodies bodies = {.exact = kernel->function};
    struct taint *taint = taint_find(origins, bodies.exact, false);
    bodies.uses = find_buffer_uses(kernel, taint->families);
    if (has_use(kernel, &bodies, BUFFER_LOST) && !kernel_assumes(kernel, WEFT_ASSUME_DISJOINT))
        taint = taint_find(origins, bodies.exact, true);
    if (has_use(kernel, &bodies, BUFFER_READ) && kernel->facts.optimise &&
        kernel->info->private_bytes <= MOST_COPIED_BYTES &&
        ir_instructions(bodies.exact).count <= LARGEST_COPIED) {
        bodies.trusting = edit_copy_function(bodies.exact, "weft.trusting");
        unset_instrument(bodies.trusting, taint_find(origins, bodies.trusting, true), locals);
    }
    unset_instrument(bodies.exact, taint, locals);
    return bodies;
}

// An item function with no block, and with one more parameter for each new local variable.
static LLVMValueRef extend_item_function(struct kernel *kernel, const struct list *variables)
{
    LLVMValueRef old = kernel->function;
    unsigned count = LLVMCountParams(old);
    LLVMTypeRef *types = SCRATCH_NEW(LLVMTypeRef, count + variables->count);
    LLVMGetParamTypes(LLVMGlobalGetValueType(old), types);
    LIST_EACH (LLVMValueRef, variable, *variables) {
        struct local_variable *local = SCRATCH_NEW(struct local_variable, 1);
        *local = (struct local_variable){.variable = variable, .name = RACES_UNWATCHED};
        list_add(&kernel->locals, local);
        types[count++] = LLVMTypeOf(variable);
    }
    const char *name = scratch_format("%s", ir_name(old));
    LLVMSetValueName2(old, "", 0);
    LLVMValueRef function =
        LLVMAddFunction(ir.module, name, LLVMFunctionType(ir.none, types, count, false));
    edit_copy_attributes(old, function, IR_FUNCTION);
    for (unsigned i = 0; i < LLVMCountParams(old); i++)
        edit_copy_attributes(old, function, i + 1);
    return function;
}

// Moves a body to the end of the item function, and returns its first block.
static LLVMBasicBlockRef take_body(LLVMValueRef function, LLVMValueRef body)
{
    struct list instructions = ir_instructions(body);
    LLVMBasicBlockRef first = LLVMGetEntryBasicBlock(body);
    edit_move_body(body, function);
    LIST_EACH (LLVMValueRef, variable, instructions) {
        if (!LLVMIsAAllocaInst(variable) || !LLVMIsAConstantInt(LLVMGetOperand(variable, 0)))
            continue;
        const char *name = scratch_format("%s", ir_name(variable));
        LLVMInstructionRemoveFromParent(variable);
        build_at_entry(function);
        LLVMInsertIntoBuilderWithName(ir.builder, variable, name);
    }
    LLVMDeleteFunction(body);
    return first;
}

static LLVMValueRef build_is_followed(unsigned argument)
{
    return LLVMBuildIsNotNull(ir.builder, driver_calls_find_cells(argument), "");
}

static void build_giving_up(const struct kernel *kernel, const struct bodies *bodies)
{
    for (unsigned i = 0; i < kernel->facts.argument_count; i++) {
        if (bodies->uses[i] != BUFFER_LOST)
            continue;
        struct build_choice choice = build_if(build_is_followed(i), BUILD_HARDLY);
        driver_calls_give_up(i);
        build_end_if(&choice);
    }
}

static void join_bodies(struct kernel *kernel, const struct bodies *bodies,
                        const struct local_shadows *locals)
{
    LLVMValueRef function = kernel->function = extend_item_function(kernel, &locals->variables);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    kernel->facts.has_barriers |= local_shadows_build_fill(locals);
    build_giving_up(kernel, bodies);
    LLVMValueRef may_read_unset = LLVMConstNull(ir.i1);
    for (unsigned i = 0; bodies->trusting && i < kernel->facts.argument_count; i++)
        if (bodies->uses[i] == BUFFER_READ)
            may_read_unset = build_binary(LLVMOr, may_read_unset, build_is_followed(i));
    LLVMBasicBlockRef start = LLVMGetInsertBlock(ir.builder);
    LLVMBasicBlockRef trusting = bodies->trusting ? take_body(function, bodies->trusting) : NULL;
    LLVMBasicBlockRef exact = take_body(function, bodies->exact);
    build_at_end(start);
    if (trusting)
        build_branch(may_read_unset, exact, trusting, BUILD_HARDLY);
    else
        LLVMBuildBr(ir.builder, exact);
}

void pass_watch_unset(struct kernel *kernel)
{
    if (!kernel->variant->checks)
        return;
    run_llvm(kernel, kernel->function,
             kernel->facts.shows_variables ? "unreachableblockelim" : "unreachableblockelim,sroa");
    struct unset_origins origins = {.kernel = kernel};
    struct local_shadows locals = {.kernel = kernel};
    struct bodies bodies = instrument_bodies(kernel, &origins, &locals);
    join_bodies(kernel, &bodies, &locals);
    driver_calls_define(&origins);
    marks_remove();
}
