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
#include "compiler/passes/races/passes.h"
#include "compiler/passes/scalar/passes.h"
#include "compiler/passes/unset/passes.h"
#include "compiler/target/target.h"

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

enum condition {
    ALWAYS,
    OPTIMISING, // not under -cl-opt-disable or -g
    OPTIONAL,   // nor when the optimisation of the same name is skipped
};

struct pass {
    const char *name;
    void (*run)(struct kernel *kernel);
    enum condition when;
    unsigned establishes, retires; // enum contract_clause
};

#define PASS(name, run, ...) {name, run, .when = __VA_ARGS__}

static const struct pass prepare[] = {
    PASS("builtins", pass_link_builtins, ALWAYS),
    PASS("fill-unset", pass_fill_unset, ALWAYS),
    PASS("unset-sources", pass_mark_unset_sources, ALWAYS),
    PASS("define", pass_define, ALWAYS, .establishes = CLAUSE_NO_POISON | CLAUSE_UNTYPED_MEMORY),
    PASS("store-components", pass_store_components, ALWAYS),
    PASS("load-components", pass_load_components, ALWAYS),
    PASS("normalise", pass_normalise, ALWAYS, .establishes = CLAUSE_SAFE_DIVISION),
    PASS("item-function", pass_build_item_function, ALWAYS),
    PASS("mark-flushes", pass_mark_flushes, ALWAYS),
    PASS("space-queries", pass_answer_space_queries, OPTIMISING),
    // From here on LLVM adds the flags, and removes the guards, that it can prove.
    PASS("inline", pass_inline, ALWAYS, .establishes = CLAUSE_ONE_ITEM_FUNCTION,
         .retires = CLAUSE_NO_POISON | CLAUSE_SAFE_DIVISION),
    PASS("image-formats", pass_specialise_images, OPTIMISING),
    PASS("loop-flags", pass_drop_loop_flags, OPTIMISING),
    PASS("unset-uses", pass_mark_unset_uses, ALWAYS),
    PASS("insert-checks", pass_check_bounds, ALWAYS),
    PASS("hazards", pass_find_hazards, ALWAYS),
    PASS("grid-stride", pass_find_grid_stride, OPTIONAL),
    PASS("track", pass_track_accesses, ALWAYS),
    PASS("unset", pass_watch_unset, ALWAYS),
    PASS("races", pass_watch_races, ALWAYS),
    PASS("primitives", pass_lower_primitives, ALWAYS, .establishes = CLAUSE_PRIMITIVES_LOWERED),
    PASS("note-variables", pass_note_variables, ALWAYS),
    PASS("address-spaces", pass_name_address_spaces, OPTIONAL),
    PASS("ordering", pass_find_ordering, ALWAYS),
    PASS("simplify", pass_simplify, OPTIMISING),
    {0},
};

static const struct pass scalar[] = {
    PASS("drop-flushes", pass_drop_flushes, ALWAYS),
    PASS("copies", pass_expand_copies, ALWAYS),
    PASS("merge-checks", pass_merge_checks, OPTIONAL),
    PASS("version-loops", pass_version_loops, OPTIONAL),
    PASS("drop-fills", pass_drop_fills, ALWAYS, .establishes = CLAUSE_COPIES_EXPANDED),
    PASS("small-arrays", pass_promote_small_arrays, OPTIONAL),
    PASS("variable-indices", pass_select_variable_indices, OPTIONAL),
    PASS("recurrences", pass_carry_recurrences, OPTIONAL),
    PASS("mark-atomics", pass_mark_private_atomics, OPTIMISING),
    PASS("split-vectors", pass_split_vectors, ALWAYS),
    {0},
};

static const struct pass memory[] = {
    PASS("local-parameters", pass_make_local_parameters, ALWAYS, .establishes = CLAUSE_CANONICAL),
    PASS("coarsen-groups", pass_coarsen_groups, OPTIONAL),
    PASS("struct-of-arrays", pass_make_struct_of_arrays, OPTIONAL),
    PASS("extra-barriers", pass_add_barriers, OPTIONAL),
    PASS("place-arrays", pass_place_arrays, ALWAYS,
         .establishes = CLAUSE_MEMORY_PLACED | CLAUSE_SLOTS_STAY_IN_REGION),
    {0},
};

static const struct pass barriers[] = {
    PASS("regions", pass_split_regions, ALWAYS,
         .establishes = CLAUSE_NO_BARRIER | CLAUSE_STATE_IN_READ_ONLY | CLAUSE_NOALIAS_NOT_CAPTURED,
         .retires = CLAUSE_ONE_ITEM_FUNCTION | CLAUSE_SLOTS_STAY_IN_REGION),
    {0},
};

static const struct pass groups[] = {
    // A region that runs as scalar code is LLVM's to reshape from here on.
    PASS("plan", pass_plan_regions, ALWAYS,
         .retires = CLAUSE_CANONICAL | CLAUSE_COPIES_EXPANDED | CLAUSE_MEMORY_PLACED),
    PASS("zip-branches", pass_zip_branches, OPTIONAL),
    PASS("inner-loops", pass_widen_inner_loops, OPTIONAL),
    PASS("groups", pass_build_groups, ALWAYS,
         .retires =
             CLAUSE_PRIMITIVES_LOWERED | CLAUSE_STATE_IN_READ_ONLY | CLAUSE_NOALIAS_NOT_CAPTURED),
    PASS("lower-checks", pass_lower_checks, ALWAYS, .establishes = CLAUSE_NO_MARKER),
    {0},
};

static const struct pass atomics[] = {
    PASS("local-atomics", pass_relax_local_atomics, OPTIONAL),
    PASS("privatise-atomics", pass_privatise_atomics, OPTIONAL),
    PASS("test-first", pass_test_atomics_first, OPTIONAL),
    {0},
};

static const struct pass finish[] = {
    PASS("clean-up", pass_clean_up, ALWAYS),
    PASS("gather-bases", pass_restore_gather_bases, OPTIONAL),
    PASS("describe-variables", pass_describe_variables, ALWAYS),
    PASS("conversions", pass_lower_conversions, ALWAYS),
    PASS("estimates", pass_lower_estimates, ALWAYS),
    PASS("widen-masks", pass_widen_masks, OPTIONAL),
    PASS("state-needs", pass_state_needs, ALWAYS),
    PASS("list-applied", pass_list_applied, ALWAYS),
    {0},
};

static const struct pass llvm_bugs[] = {
    PASS("lone-stores", pass_lower_lone_stores, ALWAYS),
    PASS("masked-steps", pass_select_masked_steps, ALWAYS),
    PASS("pad-masks", pass_pad_masks, ALWAYS, .establishes = CLAUSE_NO_LLVM_BUG),
    {0},
};

static const struct pass *const stages[] = {prepare, scalar, memory,    barriers, groups,
                                            atomics, finish, llvm_bugs, NULL};

const char *pipeline_pass_name(unsigned index)
{
    for (const struct pass *const *stage = stages; *stage; stage++)
        for (const struct pass *pass = *stage; pass->name; pass++)
            if (!index--)
                return pass->name;
    return NULL;
}

static bool applies(const struct kernel *kernel, const struct pass *pass)
{
    uint64_t optimisation = 0;
    if (pass->when == OPTIONAL) {
        weft_optimisations_parse(pass->name, &optimisation);
        assert(optimisation);
    }
    return pass->when == ALWAYS ||
           (kernel->facts.optimise && !(kernel->variant->skipped & optimisation));
}

// Returns whether to go on.
static bool run_stage(const struct pipeline_job *job, struct kernel *kernel,
                      const struct pass *stage, unsigned *clauses)
{
    for (const struct pass *pass = stage; pass->name; pass++) {
        *clauses = (*clauses | pass->establishes) & ~pass->retires;
        if (applies(kernel, pass))
            pass->run(kernel);
        if (job->passed)
            job->passed(job->context, pass->name);
        const char *breach = job->variant->verify & WEFT_VERIFY_CONTRACTS && !kernel->error
                                 ? contracts_check(kernel, *clauses)
                                 : NULL;
        if (breach)
            kernel->error =
                scratch_format("after the %s pass, it is false that %s", pass->name, breach);
        if (kernel->error || (job->stop_after && !strcmp(job->stop_after, pass->name)))
            return false;
    }
    return true;
}

static bool has_code(const struct pipeline_job *job, const struct kernel *kernel)
{
    struct digest fingerprint;
    return job->has_code && fingerprint_take(kernel, &fingerprint) &&
           job->has_code(job->context, fingerprint);
}

// SPIR-V brings only lines, and C++ that is not optimised has thousands of variables.
static bool describes_variables(void)
{
    EACH_FUNCTION (function)
        EACH_BLOCK (block, function)
            EACH_INSTRUCTION (instruction, block)
                if (LLVMGetFirstDbgRecord(instruction))
                    return true;
    return false;
}

static struct kernel *start_kernel(const struct pipeline_job *job)
{
    struct kernel *kernel = SCRATCH_NEW(struct kernel, 1); // with zeros in its padding
    kernel->info = job->kernel;
    kernel->name = job->kernel->name;
    kernel->variant = job->variant;
    kernel->launch = job->launch;
    kernel->report = job->report;
    kernel->applied = SCRATCH_NEW(uint64_t, 1);
    struct kernel_facts *facts = &kernel->facts;
    facts->argument_count = job->kernel->argument_count;
    facts->argument_block_size = job->kernel->argument_block_size;
    facts->sub_group_size = weft_sub_group_size(job->kernel, target_get()->vector_bits);
    facts->uses_sub_groups = job->kernel->uses_sub_groups;
    facts->optimise = job->optimise;
    facts->debug = job->debug;
    facts->shows_variables = job->debug && describes_variables();
    facts->flushes_denormals = job->flushes_denormals;
    return kernel;
}

bool pipeline_run(const struct pipeline_job *job, char **error)
{
    ir_begin(job->module);
    struct kernel *kernel = start_kernel(job);
    unsigned clauses = 0;
    for (const struct pass *const *stage = stages; *stage; stage++) {
        if (!run_stage(job, kernel, *stage, &clauses))
            break;
        if (*stage != prepare)
            continue;
        fingerprint_seal(kernel);
        if (has_code(job, kernel))
            break;
    }
    bool passed = !kernel->error;
    if (!passed)
        *error = strdup(kernel->error);
    ir_end();
    return passed;
}
