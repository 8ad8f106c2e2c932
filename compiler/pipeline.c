#include "compiler/pipeline.h"

#include "compiler/builtins/builtins.h"
#include "compiler/passes/fingerprint.h"
#include "compiler/passes/passes.h"

#include <llvm-c/Analysis.h>
#include <stdlib.h>
#include <string.h>

static void pass_link_builtins(struct item_kernel *kernel)
{
    char *error;
    if (builtins_link(ir.module, &error))
        return;
    kernel->error = scratch_format("%s", error);
    free(error);
}

#define PASSES(PASS)                                                                               \
    PASS("builtins", pass_link_builtins)                                                           \
    PASS("normalise", pass_normalise)                                                              \
    PASS("wrap", pass_wrap)                                                                        \
    PASS("inline", pass_inline)                                                                    \
    PASS("specialise", pass_specialise)                                                            \
    PASS("bounds", pass_check_bounds)                                                              \
    PASS("primitives", pass_lower_primitives)                                                      \
    PASS("note-variables", pass_note_variables)                                                    \
    PASS("address-spaces", pass_name_address_spaces)                                               \
    PASS("simplify", pass_simplify)                                                                \
    PASS("copies", pass_expand_copies)                                                             \
    PASS("merge-checks", pass_merge_checks)                                                        \
    PASS("small-arrays", pass_promote_small_arrays)                                                \
    PASS("chosen-elements", pass_select_chosen_elements)                                           \
    PASS("recurrences", pass_carry_recurrences)                                                    \
    PASS("mark-atomics", pass_mark_deferred_atomics)                                               \
    PASS("split-vectors", pass_split_vectors)                                                      \
    PASS("memory", pass_place_memory)                                                              \
    PASS("regions", pass_split_regions)                                                            \
    PASS("vectorise", pass_build_groups)                                                           \
    PASS("checks", pass_lower_checks)                                                              \
    PASS("local-atomics", pass_relax_local_atomics)                                                \
    PASS("defer-atomics", pass_defer_atomics)                                                      \
    PASS("idle-atomics", pass_skip_idle_atomics)                                                   \
    PASS("clean-up", pass_clean_up)                                                                \
    PASS("gather-bases", pass_restore_gather_bases)                                                \
    PASS("describe-variables", pass_describe_variables)                                            \
    PASS("widen-halves", pass_widen_halves)                                                        \
    PASS("lone-stores", pass_lower_lone_stores)                                                    \
    PASS("masked-steps", pass_select_masked_steps)                                                 \
    PASS("widen-masks", pass_widen_masks)                                                          \
    PASS("pad-masks", pass_pad_masks)                                                              \
    PASS("list-applied", pass_list_applied)

#define PASS_NAME(name, function) name,
#define PASS_FUNCTION(name, function) function,
const char *const pipeline_pass_names[] = {PASSES(PASS_NAME) NULL};
static void (*const passes[])(struct item_kernel *) = {PASSES(PASS_FUNCTION)};

static void verify(struct item_kernel *kernel, const char *pass)
{
    char *message;
    if (LLVMVerifyModule(ir.module, LLVMReturnStatusAction, &message))
        kernel->error = scratch_format("the %s pass left invalid IR: %s", pass, message);
    LLVMDisposeMessage(message);
}

// Code that reports source lines belongs to its own program.
static bool has_code(const struct pipeline_job *job, struct item_kernel *kernel)
{
    return job->has_code && !kernel->error && !kernel->debug && !kernel->bounds &&
           job->has_code(job->context, fingerprint_take(kernel));
}

bool pipeline_run(const struct pipeline_job *job, char **error)
{
    ir_begin(job->module);
    struct item_kernel kernel = {
        .info = job->kernel,
        .variant = job->variant,
        .optimise = job->optimise,
        .debug = job->debug,
        .report = job->report,
        .applied = &(uint32_t){0},
    };
    for (unsigned i = 0; pipeline_pass_names[i] && !kernel.error; i++) {
        passes[i](&kernel);
        if (job->stop_after && !strcmp(job->stop_after, pipeline_pass_names[i]))
            break;
        if (passes[i] == pass_simplify && has_code(job, &kernel))
            break;
        if (job->variant->verify && !kernel.error)
            verify(&kernel, pipeline_pass_names[i]);
    }
    if (kernel.error)
        *error = strdup(kernel.error);
    ir_end();
    return !kernel.error;
}
