#include "backend/code/trials.h"

#include "backend/build/background.h"
#include "backend/code/launch_copy.h"
#include "backend/code/verdicts.h"
#include "support/log.h"

#include <assert.h>
#include <stdlib.h>

// The data may change, so the search starts again whenever the run time has grown this much.
#define SEARCH_GROWTH 8
// A rival is compiled once the kernel has run this many times as long as that takes, which bounds
// what the search can cost a run that is about to end.
#define COMPILE_DELAY 2
#define SCALAR_SAVING 6 // how many times quicker scalar code compiles
#define AT_ONCE 1

// Until the next rival is compiled.
static uint64_t compile_delay(const struct code_object *incumbent)
{
    bool is_scalar =
        __builtin_ctz(incumbent->trial.untried | 1U << WEFT_PLAN_COUNT) == WEFT_PLAN_SCALAR;
    return COMPILE_DELAY * code_object_compile_cost(incumbent) / (is_scalar ? SCALAR_SAVING : 1);
}

static struct code_object *load_plan(struct code_object *incumbent, enum weft_plan plan,
                                     const struct weft_launch *launch,
                                     enum code_object_effort effort)
{
    if (incumbent->trial.plans[plan])
        return incumbent->trial.plans[plan];
    struct weft_variant variant = incumbent->variant;
    variant.plan = plan;
    char *error;
    struct code_object *rival =
        code_object_create(incumbent->kernel, &variant, launch, effort, &error);
    if (rival)
        rival->trial.incumbent = incumbent;
    else if (error)
        log_note("cannot compile the %s plan of kernel %s: %s", weft_plan_name(plan),
                 incumbent->kernel->info.name, error);
    free(error);
    return incumbent->trial.plans[plan] = rival;
}

static void wait_for_next_search(struct trial *trial, uint64_t nanoseconds)
{
    trial->untried = (trial->rivals | 1U << WEFT_PLAN_ESTIMATED) & ~(1U << trial->leader);
    trial->due = nanoseconds * SEARCH_GROWTH + CLOCK_SECOND / 10;
}

void trials_adopt(struct code_object *incumbent, bool is_inherited)
{
    struct trial *trial = &incumbent->trial;
    trial->rivals &= (1U << WEFT_PLAN_COUNT) - 1;
    if (!trial->rivals || incumbent->variant.plan != WEFT_PLAN_ESTIMATED)
        return;
    trial->plans[WEFT_PLAN_ESTIMATED] = incumbent;
    trial->untried = trial->rivals;
    trial->next_compile = compile_delay(incumbent);
    // An earlier process may have left a rival that it had no time to try.
    trial->due =
        is_inherited ? code_object_compile_cost(incumbent) / SEARCH_GROWTH : trial->next_compile;
    struct verdict verdict;
    if (!verdicts_read(incumbent, &verdict) ||
        !load_plan(incumbent, verdict.leader, NULL, CODE_OBJECT_IF_CACHED))
        return;
    log_note("kernel %s runs the %s plan, which won before", incumbent->kernel->info.name,
             weft_plan_name(verdict.leader));
    trial->leader = trial->challenger = verdict.leader;
    trial->untried &= verdict.untried & ~(1U << verdict.leader);
    if (!trial->untried)
        wait_for_next_search(trial, verdict.nanoseconds);
}

// Starts the next round, or says when to come back.
static void go_on(struct code_object *incumbent, const struct weft_launch *launch)
{
    struct trial *trial = &incumbent->trial;
    if (trial->has_news)
        verdicts_write(incumbent,
                       (struct verdict){trial->leader, trial->untried, trial->nanoseconds});
    trial->has_news = false;
    while (trial->untried) {
        enum weft_plan plan = (enum weft_plan)__builtin_ctz(trial->untried);
        struct code_object *rival = load_plan(incumbent, plan, NULL, CODE_OBJECT_IF_CACHED);
        if (!rival && trial->nanoseconds < trial->next_compile) {
            trial->due = trial->next_compile;
            return;
        }
        trial->untried &= ~(1U << plan);
        if (!rival) {
            rival = load_plan(incumbent, plan, launch, CODE_OBJECT_COMPILE_IN_BACKGROUND);
            trial->next_compile = trial->nanoseconds + compile_delay(incumbent);
        }
        if (rival && code_object_fit(rival, launch) == FIT_YES) {
            trial->challenger = plan;
            return;
        }
    }
    log_note("the search for kernel %s ends with the %s plan", incumbent->kernel->info.name,
             weft_plan_name(trial->leader));
    wait_for_next_search(trial, trial->nanoseconds);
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
    if (program->references == 1) // no launch is to come, but a verdict is still worth keeping
        request->incumbent->trial.next_compile = UINT64_MAX;
    go_on(request->incumbent, request->launch);
    built_program_release(program);
    free(request->launch);
    free(request);
}

static void go_on_in_background(struct code_object *incumbent, const struct weft_launch *launch)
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

static struct code_object *incumbent_of(struct code_object *object)
{
    return object->trial.incumbent ? object->trial.incumbent : object;
}

void trials_account(struct code_object *object, const struct weft_launch *launch,
                    uint64_t nanoseconds)
{
    struct code_object *incumbent = incumbent_of(object);
    struct trial *trial = &incumbent->trial;
    if (!atomic_load_explicit(&trial->plans[WEFT_PLAN_ESTIMATED], memory_order_relaxed))
        return;
    // A launch that races with another may go uncounted.
    uint64_t total = atomic_load_explicit(&trial->nanoseconds, memory_order_relaxed) + nanoseconds;
    atomic_store_explicit(&trial->nanoseconds, total, memory_order_relaxed);
    uint64_t due = atomic_load_explicit(&trial->due, memory_order_relaxed);
    if (due && total >= due && atomic_compare_exchange_strong(&trial->due, &due, 0))
        go_on_in_background(incumbent, launch);
}

const struct code_object *trials_leader(const struct code_object *incumbent,
                                        const struct weft_launch *launch)
{
    enum weft_plan plan = incumbent->trial.leader;
    struct code_object *leader = incumbent->trial.plans[plan];
    return plan != WEFT_PLAN_ESTIMATED && code_object_fit(leader, launch) == FIT_YES ? leader
                                                                                     : incumbent;
}

const struct code *code_rival(const struct code *code, const struct weft_launch *launch)
{
    struct trial *trial = &incumbent_of(code_object_of(code))->trial;
    struct code_object *rival = trial->plans[trial->challenger];
    bool meets_leader =
        rival && &rival->code != code && trial->plans[trial->leader] == code_object_of(code);
    return meets_leader && code_object_fit(rival, launch) == FIT_YES ? &rival->code : NULL;
}

// One thread at a time runs timed chunks, which also limits what a slow rival can cost.
struct code_turn code_take_turn(const struct code *code, const struct code *rival)
{
    struct trial *trial = &incumbent_of(code_object_of(code))->trial;
    if (!atomic_flag_test_and_set(&trial->busy)) {
        if (&trial->plans[trial->leader]->code == code &&
            &trial->plans[trial->challenger]->code == rival)
            return (struct code_turn){trial_votes_is_rivals_turn(&trial->votes) ? rival : code,
                                      clock_now()};
        atomic_flag_clear(&trial->busy); // the round has ended since the launch started
    }
    return (struct code_turn){&trial->plans[trial->leader]->code == rival ? rival : code, 0};
}

void code_end_turn(struct code_turn turn, uint64_t items)
{
    if (!turn.began)
        return;
    struct trial *trial = &incumbent_of(code_object_of(turn.code))->trial;
    assert(trial->leader != trial->challenger);
    enum trial_result result =
        items ? trial_votes_add(&trial->votes, clock_now() - turn.began, items) : TRIAL_OPEN;
    if (result != TRIAL_OPEN) {
        log_note("kernel %s was tried with the %s plan, which %s after %u chunks",
                 turn.code->info->name, weft_plan_name(trial->challenger),
                 result == TRIAL_RIVAL_WINS ? "won" : "lost", trial->votes.chunks);
        if (result == TRIAL_RIVAL_WINS)
            trial->leader = trial->challenger;
        trial->challenger = trial->leader;
        trial->votes = (struct trial_votes){0};
        trial->has_news = true;
        trial->due = AT_ONCE;
    }
    atomic_flag_clear(&trial->busy);
}
