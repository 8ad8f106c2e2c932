#include "backend/code/trials.h"

#include "backend/build/background.h"
#include "backend/code/launch_copy.h"
#include "support/log.h"

#include <assert.h>
#include <stdlib.h>

// The data may change, so a new round starts whenever the total run time has grown this much.
#define ROUND_GROWTH 8
// Code from an earlier process runs this many times longer before it gets a rival, so that a second
// run of the same work starts no compiler.
#define INHERITED_DELAY 8

static void start_round(struct trial *trial)
{
    assert(trial->rival);
    trial->is_running = true;
    trial->due = trial->nanoseconds * ROUND_GROWTH + CLOCK_SECOND / 10;
}

static void load_rival(struct code_object *incumbent, const struct weft_launch *launch,
                       enum code_object_effort effort)
{
    assert(incumbent->rival_width && !incumbent->trial.rival);
    struct weft_variant variant = incumbent->variant;
    variant.width = incumbent->rival_width;
    char *error;
    struct code_object *rival =
        code_object_create(incumbent->kernel, &variant, launch, effort, &error);
    if (rival) {
        incumbent->trial.rival = rival;
        start_round(&incumbent->trial);
    } else if (error) {
        log_note("cannot compile kernel %s at width %u: %s", incumbent->kernel->info.name,
                 variant.width, error);
    }
    free(error);
}

void trials_adopt(struct code_object *incumbent, bool is_inherited)
{
    if (!incumbent->rival_width)
        return;
    incumbent->trial.due =
        code_object_compile_cost(incumbent) * (is_inherited ? INHERITED_DELAY : 1);
    if (is_inherited)
        load_rival(incumbent, NULL, CODE_OBJECT_IF_CACHED);
}

struct request {
    struct background_job job;
    struct code_object *incumbent;
    struct weft_launch *launch; // a copy of the one that asked
};

static void fulfil(struct background_job *job)
{
    struct request *request = CONTAINER_OF(job, struct request, job);
    struct built_program *program = request->incumbent->kernel->program;
    if (program->references > 1)
        load_rival(request->incumbent, request->launch, CODE_OBJECT_COMPILE_IN_BACKGROUND);
    built_program_release(program);
    free(request->launch);
    free(request);
}

static void request_rival(struct code_object *incumbent, const struct weft_launch *launch)
{
    struct request *request = malloc(sizeof *request);
    struct weft_launch *copy = launch_copy_create(incumbent->code.info, launch, 0);
    if (request && copy) {
        *request = (struct request){{.run = fulfil}, incumbent, copy};
        code_retain(&incumbent->code);
        if (background_submit(&request->job))
            return;
        code_release(&incumbent->code);
    }
    free(copy);
    free(request);
}

void trials_account(struct code_object *incumbent, const struct weft_launch *launch,
                    uint64_t nanoseconds)
{
    struct trial *trial = &incumbent->trial;
    uint64_t due = atomic_load_explicit(&trial->due, memory_order_relaxed);
    if (!due)
        return;
    // A launch that races with another may go uncounted.
    uint64_t total = atomic_load_explicit(&trial->nanoseconds, memory_order_relaxed) + nanoseconds;
    atomic_store_explicit(&trial->nanoseconds, total, memory_order_relaxed);
    if (total < due || !atomic_compare_exchange_strong(&trial->due, &due, 0))
        return;
    if (trial->rival)
        start_round(trial);
    else
        request_rival(incumbent, launch);
}

const struct code *code_rival(const struct code *code, const struct weft_launch *launch)
{
    struct code_object *rival = code_object_of(code)->trial.rival;
    return rival && code_object_fit(rival, launch) == FIT_YES ? &rival->code : NULL;
}

// One thread at a time runs timed chunks, which also limits what a slow rival can cost.
struct code_turn code_take_turn(const struct code *code)
{
    struct trial *trial = &code_object_of(code)->trial;
    const struct code *rival = &trial->rival->code;
    if (trial->is_running && !atomic_flag_test_and_set(&trial->busy))
        return (struct code_turn){trial_votes_is_rivals_turn(&trial->votes) ? rival : code,
                                  clock_now()};
    return (struct code_turn){trial->rival_leads ? rival : code, 0};
}

void code_end_turn(const struct code *code, struct code_turn turn, uint64_t items)
{
    if (!turn.began)
        return;
    struct code_object *incumbent = code_object_of(code);
    struct trial *trial = &incumbent->trial;
    assert(turn.code == code || turn.code == &trial->rival->code);
    enum trial_result result =
        items ? trial_votes_add(&trial->votes, clock_now() - turn.began, items) : TRIAL_OPEN;
    if (result != TRIAL_OPEN) {
        log_note("kernel %s was tried at width %u, which %s after %u chunks", code->info->name,
                 incumbent->rival_width, result == TRIAL_RIVAL_WINS ? "won" : "lost",
                 trial->votes.chunks);
        trial->rival_leads = result == TRIAL_RIVAL_WINS;
        trial->is_running = false;
        trial->votes = (struct trial_votes){0};
    }
    atomic_flag_clear(&trial->busy);
}
