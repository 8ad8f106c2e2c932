#include "compiler/passes/checks/claims.h"

#include "compiler/ir/build.h"
#include "compiler/passes/checks/footprint_accesses.h"
#include "support/footprint.h"

#include <string.h>

// For a compile that no launch waits for: a small range, in buffers that only a wild index leaves.
enum { SAMPLE_NUMBER = 16, SAMPLE_BUFFER_BYTES = 1 << 30, SAMPLE_LOCAL_BYTES = 1 << 20 };

static void *sample_arguments(const struct kernel *kernel)
{
    char *block = scratch_allocate(kernel->facts.argument_block_size + 1, 1);
    for (unsigned i = 0; i < kernel->facts.argument_count; i++) {
        const struct kernel_argument *argument = &kernel->arguments[i];
        void *place = block + argument->offset;
        if (argument->kind == WEFT_ARGUMENT_LOCAL)
            ((struct weft_local_argument *)place)->size = SAMPLE_LOCAL_BYTES;
        else if (argument->kind == WEFT_ARGUMENT_GLOBAL || argument->kind == WEFT_ARGUMENT_CONSTANT)
            ((struct weft_buffer_argument *)place)->size = SAMPLE_BUFFER_BYTES;
        else
            *(char *)place = SAMPLE_NUMBER;
    }
    for (unsigned i = 0; i < kernel->variant->known_count; i++) {
        const struct weft_known_value *known = &kernel->variant->known[i];
        memcpy(block + known->offset, &known->bits, known->size);
    }
    return block;
}

static struct weft_launch sample_launch(const struct kernel *kernel)
{
    const struct weft_variant *variant = kernel->variant;
    struct weft_launch launch = {.work_dim = 3, .arguments = sample_arguments(kernel)};
    for (unsigned d = 0; d < 3; d++) {
        uint64_t local = launch.local_size[d] = variant->local_size[d] ? variant->local_size[d] : 1;
        launch.global_size[d] =
            variant->global_size[0] ? variant->global_size[d] : local * SAMPLE_NUMBER;
        launch.group_count[d] = (launch.global_size[d] + local - 1) / local;
    }
    return launch;
}

// Returns which steps are inside.
static bool *evaluate(const struct weft_footprint_program *program, struct footprint_query query)
{
    query.is_inside = SCRATCH_NEW(bool, program->count);
    footprint_evaluate(program, &query, scratch_allocate(footprint_workspace_size(program), 1));
    return query.is_inside;
}

static bool all_hold(const bool *is_inside, struct access_steps steps)
{
    bool holds = steps.first < steps.end;
    for (unsigned i = steps.first; i < steps.end; i++)
        holds &= is_inside[i];
    return holds;
}

struct claims {
    const struct kernel *kernel;
    struct objects *objects;
    const struct cfg *cfg;
    struct weft_launch launch, every_launch;
    // For each local argument, the bytes that its claimed accesses stay within in every launch.
    struct weft_footprint *locals;
};

// Accesses to local arguments are mostly alike in all launches, and the slowest to prove.
static void summarise_locals(struct claims *claims, const struct list *accesses)
{
    struct access_steps *steps = SCRATCH_NEW(struct access_steps, accesses->count + 1);
    const struct describer *describer =
        describe_accesses(claims->objects, claims->cfg, accesses, steps);
    unsigned count = claims->kernel->facts.argument_count;
    claims->locals = SCRATCH_NEW(struct weft_footprint, count + 1);
    // One that is not inside after all counts as the whole argument, which was proved before.
    evaluate(describer->program,
             (struct footprint_query){&claims->every_launch, claims->launch.arguments,
                                      .arguments = claims->locals, .argument_count = count});
}

static void add_locals(const struct claims *claims, struct describer *describer)
{
    for (unsigned i = 0; claims->locals && i < claims->kernel->facts.argument_count; i++) {
        const struct weft_footprint *local = &claims->locals[i];
        int64_t end = local->read.end > local->written.end ? local->read.end : local->written.end;
        if (!end)
            continue;
        uint16_t bytes = describe_constant(describer, end);
        describe_step(describer, (struct weft_step){WEFT_STEP_LOCAL_ACCESS,
                                                    WEFT_ACCESS_READ | WEFT_ACCESS_WRITE, 0, bytes,
                                                    i, claims->kernel->arguments[i].offset});
    }
}

static bool has_kind(const struct weft_footprint_program *program, struct access_steps steps,
                     enum weft_step_kind kind)
{
    for (unsigned i = steps.first; i < steps.end; i++)
        if (program->steps[i].kind == kind)
            return true;
    return false;
}

// Marks the accesses to claim, and returns those of them that the driver has to prove.
static struct list choose(struct claims *claims, const struct weft_footprint_program *program,
                          const struct list *candidates, const struct access_steps *steps)
{
    bool relies = claims->kernel->variant->doubt < WEFT_MAX_DOUBT;
    const bool *always =
        evaluate(program, (struct footprint_query){&claims->every_launch,
                                                   .local_arguments = relies && !claims->locals
                                                                          ? claims->launch.arguments
                                                                          : NULL});
    const bool *now =
        relies ? evaluate(program, (struct footprint_query){.launch = &claims->launch}) : NULL;
    struct list claimed = {0}, locals = {0};
    for (unsigned i = 0; i < candidates->count; i++) {
        struct memory_access *access = candidates->items[i];
        if (all_hold(always, steps[i]) && !has_kind(program, steps[i], WEFT_STEP_BUFFER_ACCESS)) {
            access->is_claimed = true;
            if (has_kind(program, steps[i], WEFT_STEP_LOCAL_ACCESS))
                list_add(&locals, access);
        } else if (now && all_hold(now, steps[i])) {
            access->is_claimed = true;
            list_add(&claimed, access);
        }
    }
    if (locals.count)
        summarise_locals(claims, &locals);
    return claimed;
}

// Says which buffers may be accessed in ways that the steps do not cover.
static void add_checked(struct describer *describer, const struct list *accesses)
{
    const struct kernel *kernel = describer->kernel;
    unsigned *kinds = SCRATCH_NEW(unsigned, kernel->facts.argument_count + 1), anywhere = 0;
    LIST_EACH (const struct memory_access *, access, *accesses) {
        struct list roots = access->is_claimed ? (struct list){0} : pointers_roots(access->address);
        LIST_EACH (LLVMValueRef, root, roots)
            if (LLVMIsAArgument(root) && objects_is_argument(kernel, kernel_parameter_index(root)))
                kinds[kernel_parameter_index(root) - PARAMETER_FIRST_ARGUMENT] |= access->kinds;
    }
    if (kernel->info->uses_stored_pointers)
        anywhere = WEFT_ACCESS_READ | WEFT_ACCESS_WRITE;
    for (unsigned i = 0; i < kernel->facts.argument_count; i++) {
        const struct kernel_argument *argument = &kernel->arguments[i];
        if (argument->kind != WEFT_ARGUMENT_GLOBAL && argument->kind != WEFT_ARGUMENT_CONSTANT)
            continue;
        if (pointers_uses(LLVMGetParam(kernel->function, PARAMETER_FIRST_ARGUMENT + i)).is_captured)
            kinds[i] |= argument->access;
        if (kinds[i] | anywhere)
            describe_step(describer,
                          (struct weft_step){WEFT_STEP_CHECKED_ACCESS, kinds[i] | anywhere,
                                             .detail = i, .number = argument->offset});
    }
}

void claims_make(struct objects *objects, const struct list *accesses)
{
    const struct kernel *kernel = objects->kernel;
    // A step names its argument in 16 bits, and each argument may need two to itself.
    if (kernel->facts.argument_count > DESCRIBER_SPARE_STEPS / 2)
        return;
    const struct cfg *cfg = cfg_is_reducible(kernel->function) ? cfg_build(kernel->function) : NULL;
    struct list candidates = {0};
    LIST_EACH (struct memory_access *, access, *accesses)
        if (cfg && describe_can_reach(objects, access))
            list_add(&candidates, access);
    struct access_steps *steps = SCRATCH_NEW(struct access_steps, candidates.count + 1);
    struct describer *describer = describe_accesses(objects, cfg, &candidates, steps);
    const uint32_t *local = kernel->variant->local_size;
    struct claims claims = {kernel, objects, cfg,
                            kernel->launch ? *kernel->launch : sample_launch(kernel),
                            .every_launch.local_size = {local[0], local[1], local[2]}};
    struct list claimed = choose(&claims, describer->program, &candidates, steps);
    // The driver evaluates this often, so it gets only the steps that it needs.
    while (claimed.count < candidates.count) {
        candidates = claimed;
        steps = SCRATCH_NEW(struct access_steps, candidates.count + 1);
        describer = describe_accesses(objects, cfg, &candidates, steps);
        LIST_EACH (struct memory_access *, access, candidates)
            access->is_claimed = false;
        claimed = choose(&claims, describer->program, &candidates, steps);
    }
    describer->is_finishing = true;
    add_locals(&claims, describer);
    add_checked(describer, accesses);
    const struct weft_footprint_program *program = describer->program;
    LLVMSetLinkage(build_table(WEFT_FOOTPRINT_SYMBOL, program,
                               sizeof *program + program->count * sizeof *program->steps),
                   LLVMExternalLinkage);
}
