#include "backend/code/precompile.h"

#include "backend/build/background.h"
#include "backend/code/tiers.h"
#include "backend/code/variants.h"
#include "backend/system/machine.h"

#include <stdlib.h>

// Some applications make hundreds of kernels and launch a few. This bounds what they waste.
#define MOST_UNLAUNCHED 32

enum state {
    STATE_NONE,      // the application has made no cl_kernel of it
    STATE_WAITING,   // it has, and has not launched it
    STATE_REQUESTED, // the same, and a job to precompile it was submitted
    STATE_SETTLED,   // it was launched or destroyed
};

static _Atomic int waiting_count;    // kernels that are made and not yet launched
static _Atomic int unlaunched_count; // kernels that were precompiled and have never been launched

struct request {
    struct background_job job;
    struct built_kernel *kernel;
    struct weft_variant variant;
};

// The first tier's variant for the most common launch, if the source alone decides it.
static bool predict(const struct built_kernel *kernel, struct weft_variant *variant)
{
    const struct weft_kernel_info *info = &kernel->info;
    for (uint32_t i = 0; i < info->argument_count; i++)
        if (info->arguments[i].kind == WEFT_ARGUMENT_IMAGE ||
            info->arguments[i].kind == WEFT_ARGUMENT_SAMPLER)
            return false;
    uint32_t shape = WEFT_ASSUME_SMALL | WEFT_ASSUME_ZERO_OFFSET | WEFT_ASSUME_UNIFORM_GROUPS |
                     WEFT_ASSUME_AT_START;
    variants_general(kernel, shape | (info->uses_stored_pointers ? 0 : WEFT_ASSUME_DISJOINT),
                     variant);
    for (uint32_t i = 0; i < 3; i++) {
        if (info->uses_groups)
            variant->local_size[i] = info->required_local_size[i];
        if (variant->local_size[0] <= 1)
            variant->extent_hint[i] = weft_extent_hint(i < info->dimensions ? UINT64_MAX : 1);
    }
    return !info->uses_groups || variant->local_size[0];
}

static void fulfil(struct background_job *job)
{
    struct request *request = CONTAINER_OF(job, struct request, job);
    if (request->kernel->precompile_state == STATE_REQUESTED &&
        request->kernel->program->references > 1)
        code_object_prepare(request->kernel, &request->variant);
    built_program_release(request->kernel->program);
    free(request);
}

static void submit_request(struct built_kernel *kernel)
{
    struct weft_variant variant;
    if (!predict(kernel, &variant) || !code_object_is_worth_preparing(kernel, &variant))
        return;
    struct request *request = malloc(sizeof *request);
    int expected = STATE_WAITING;
    if (!request ||
        !atomic_compare_exchange_strong(&kernel->precompile_state, &expected, STATE_REQUESTED)) {
        free(request);
        return;
    }
    unlaunched_count++;
    *request = (struct request){{.run = fulfil}, kernel, variant};
    built_program_retain(kernel->program);
    if (!background_submit(&request->job)) {
        built_program_release(kernel->program);
        free(request);
    }
}

void precompile_created(struct built_kernel *kernel)
{
    int expected = STATE_NONE;
    if (!atomic_compare_exchange_strong(&kernel->precompile_state, &expected, STATE_WAITING))
        return;
    // A program from the cache has run before, so the kernels that it launches are cached too.
    if (waiting_count++ > 0 && kernel->program->is_fresh && unlaunched_count < MOST_UNLAUNCHED &&
        machine_worker_count() > 1 && tiers_mode() != TIERS_SECOND)
        submit_request(kernel);
}

static enum state settle(struct built_kernel *kernel)
{
    enum state state = atomic_exchange(&kernel->precompile_state, STATE_SETTLED);
    if (state == STATE_WAITING || state == STATE_REQUESTED)
        waiting_count--;
    return state;
}

void precompile_launched(struct built_kernel *kernel)
{
    if (settle(kernel) == STATE_REQUESTED)
        unlaunched_count--;
}

// A kernel that was precompiled and never launched stays in `unlaunched_count`, so a process that
// has wasted MOST_UNLAUNCHED compiles makes no more.
void precompile_forget(struct built_kernel *kernel)
{
    settle(kernel);
}
