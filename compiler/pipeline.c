#include "compiler/pipeline.h"

#include "compiler/builtins/builtins.h"
#include "compiler/contracts.h"
#include "compiler/kernel/fingerprint.h"
#include "compiler/passes/atomics/passes.h"
#include "compiler/passes/barriers/passes.h"
#include "compiler/passes/checks/passes.h"
#include "compiler/passes/finish/passes.h"
#include "compiler/passes/groups/passes.h"
#include "compiler/passes/llvm_bugs/passes.h"
#include "compiler/passes/memory/passes.h"
#include "compiler/passes/prepare/passes.h"
#include "compiler/passes/scalar/passes.h"

#include <stdlib.h>
#include <string.h>

static void pass_link_builtins(struct kernel *kernel)
{
    char *error;
    if (builtins_link(ir.module, &error))
        return;
    kernel->error = scratch_format("%s", error);
    free(error);
}

struct pass {
    const char *name;
    void (*run)(struct kernel *kernel);
    unsigned establishes, retires; // enum contract_clause
};

#define ITEM_CLAUSES                                                                               \
    (CLAUSE_PRIMITIVES_LOWERED | CLAUSE_COPIES_EXPANDED | CLAUSE_CANONICAL |                       \
     CLAUSE_MEMORY_PLACED | CLAUSE_STATE_IN_READ_ONLY | CLAUSE_NOALIAS_NOT_CAPTURED)

static const struct pass passes[] = {
    {"builtins", .run = pass_link_builtins},
    {"define", pass_define, .establishes = CLAUSE_NO_POISON | CLAUSE_UNTYPED_MEMORY},
    {"fill-unset", .run = pass_fill_unset},
    {"normalise", pass_normalise, .establishes = CLAUSE_SAFE_DIVISION},
    {"wrap", .run = pass_build_item_function},
    {"mark-flushes", .run = pass_mark_flushes},
    // From here on LLVM adds the flags, and removes the guards, that it can prove.
    {"inline", pass_inline, CLAUSE_ONE_ITEM_FUNCTION, CLAUSE_NO_POISON | CLAUSE_SAFE_DIVISION},
    {"specialise", .run = pass_specialise_images},
    {"bounds", .run = pass_check_bounds},
    {"primitives", pass_lower_primitives, .establishes = CLAUSE_PRIMITIVES_LOWERED},
    {"note-variables", .run = pass_note_variables},
    {"address-spaces", .run = pass_name_address_spaces},
    {"ordering", .run = pass_find_ordering},
    {"simplify", .run = pass_simplify},
    {"drop-flushes", .run = pass_drop_flushes},
    {"copies", .run = pass_expand_copies},
    {"merge-checks", .run = pass_merge_checks},
    {"drop-fills", pass_drop_fills, .establishes = CLAUSE_COPIES_EXPANDED},
    {"small-arrays", .run = pass_promote_small_arrays},
    {"chosen-elements", .run = pass_select_variable_indices},
    {"recurrences", .run = pass_carry_recurrences},
    {"mark-atomics", .run = pass_mark_private_atomics},
    {"split-vectors", .run = pass_split_vectors},
    {"memory", pass_place_memory,
     .establishes = CLAUSE_CANONICAL | CLAUSE_MEMORY_PLACED | CLAUSE_SLOTS_STAY_IN_REGION},
    {"regions", pass_split_regions,
     CLAUSE_NO_BARRIER | CLAUSE_STATE_IN_READ_ONLY | CLAUSE_NOALIAS_NOT_CAPTURED,
     CLAUSE_ONE_ITEM_FUNCTION | CLAUSE_SLOTS_STAY_IN_REGION},
    {"vectorise", pass_build_groups, .retires = ITEM_CLAUSES},
    {"checks", pass_lower_checks, .establishes = CLAUSE_NO_MARKER},
    {"local-atomics", .run = pass_relax_local_atomics},
    {"defer-atomics", .run = pass_privatise_atomics},
    {"idle-atomics", .run = pass_test_atomics_first},
    {"clean-up", .run = pass_clean_up},
    {"gather-bases", .run = pass_restore_gather_bases},
    {"describe-variables", .run = pass_describe_variables},
    {"conversions", .run = pass_lower_conversions},
    {"widen-halves", .run = pass_widen_halves},
    {"lone-stores", .run = pass_lower_lone_stores},
    {"masked-steps", .run = pass_select_masked_steps},
    {"widen-masks", .run = pass_widen_masks},
    {"pad-masks", pass_pad_masks, .establishes = CLAUSE_NO_LLVM_BUG},
    {"list-applied", .run = pass_list_applied},
};
enum { PASS_COUNT = sizeof passes / sizeof *passes };

const char *pipeline_pass_name(unsigned index)
{
    return index < PASS_COUNT ? passes[index].name : NULL;
}

static void verify(struct kernel *kernel, const struct pass *pass, unsigned clauses)
{
    const char *breach = contracts_check(kernel, clauses);
    if (breach)
        kernel->error =
            scratch_format("after the %s pass, it is false that %s", pass->name, breach);
}

// Code that reports source lines belongs to its own program.
static bool has_code(const struct pipeline_job *job, struct kernel *kernel)
{
    return job->has_code && !kernel->error && !kernel->debug && !kernel->bounds &&
           job->has_code(job->context, fingerprint_take(kernel));
}

bool pipeline_run(const struct pipeline_job *job, char **error)
{
    ir_begin(job->module);
    struct kernel kernel = {
        .info = job->kernel,
        .variant = job->variant,
        .optimise = job->optimise,
        .debug = job->debug,
        .flushes_denormals = job->flushes_denormals,
        .report = job->report,
        .applied = &(uint32_t){0},
    };
    unsigned clauses = 0;
    for (const struct pass *pass = passes; pass < passes + PASS_COUNT && !kernel.error; pass++) {
        pass->run(&kernel);
        clauses = (clauses | pass->establishes) & ~pass->retires;
        if (job->variant->verify && !kernel.error)
            verify(&kernel, pass, clauses);
        if ((job->stop_after && !strcmp(job->stop_after, pass->name)) ||
            (pass->run == pass_simplify && has_code(job, &kernel)))
            break;
    }
    if (kernel.error)
        *error = strdup(kernel.error);
    ir_end();
    return !kernel.error;
}
