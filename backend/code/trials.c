#include "backend/code/trials.h"

#include "backend/build/background.h"
#include "support/log.h"

#include <assert.h>
#include <stdlib.h>

// The data may change, so the race is run again whenever the total run time has grown this much.
#define REMATCH_GROWTH 8
// An earlier process did not get as far as a rival, and a second run of the same work should start
// no compiler.
#define INHERITED_RELUCTANCE 8

static void start_race(struct trial *trial)
{
    assert(trial->rival);
    trial->is_racing = true;
    trial->due = trial->nanoseconds * REMATCH_GROWTH + CLOCK_SECOND / 10;
}

static void load_rival(struct loaded *holder, enum loaded_effort effort)
{
    assert(holder->rival_width && !holder->trial.rival);
    struct weft_variant variant = holder->variant;
    variant.width = holder->rival_width;
    char *error;
    struct loaded *rival = loaded_create(holder->kernel, &variant, effort, &error);
    if (rival) {
        holder->trial.rival = rival;
        start_race(&holder->trial);
    } else if (error) {
        log_note("cannot compile kernel %s at width %u: %s", holder->kernel->info.name,
                 variant.width, error);
    }
    free(error);
}

void trials_adopt(struct loaded *holder, bool is_inherited)
{
    if (!holder->rival_width)
        return;
    holder->trial.due = loaded_compile_cost(holder) * (is_inherited ? INHERITED_RELUCTANCE : 1);
    if (is_inherited)
        load_rival(holder, LOADED_IF_CACHED);
}

struct request {
    struct background_job job;
    struct loaded *holder;
};

static void fulfil(struct background_job *job)
{
    struct request *request = CONTAINER_OF(job, struct request, job);
    struct product *product = request->holder->kernel->product;
    if (product->references > 1)
        load_rival(request->holder, LOADED_COMPILE_IN_BACKGROUND);
    product_release(product);
    free(request);
}

static void request_rival(struct loaded *holder)
{
    struct request *request = malloc(sizeof *request);
    if (!request)
        return;
    *request = (struct request){{.run = fulfil}, holder};
    code_retain(&holder->code);
    if (!background_submit(&request->job)) {
        code_release(&holder->code);
        free(request);
    }
}

void trials_account(struct loaded *holder, uint64_t nanoseconds)
{
    struct trial *trial = &holder->trial;
    uint64_t due = atomic_load_explicit(&trial->due, memory_order_relaxed);
    if (!due)
        return;
    // A launch that races with another may go uncounted.
    uint64_t total = atomic_load_explicit(&trial->nanoseconds, memory_order_relaxed) + nanoseconds;
    atomic_store_explicit(&trial->nanoseconds, total, memory_order_relaxed);
    if (total < due || !atomic_compare_exchange_strong(&trial->due, &due, 0))
        return;
    if (trial->rival)
        start_race(trial);
    else
        request_rival(holder);
}

bool code_has_rival(const struct code *code)
{
    return loaded_of(code)->trial.rival;
}

// One thread at a time runs timed pieces, which also limits what a slow rival can cost.
struct code_turn code_take_turn(const struct code *code)
{
    struct trial *trial = &loaded_of(code)->trial;
    const struct code *rival = &trial->rival->code;
    if (trial->is_racing && !atomic_flag_test_and_set(&trial->baton))
        return (struct code_turn){tally_is_rivals_turn(&trial->tally) ? rival : code, clock_now()};
    return (struct code_turn){trial->rival_leads ? rival : code, 0};
}

void code_end_turn(const struct code *code, struct code_turn turn, uint64_t items)
{
    if (!turn.began)
        return;
    struct loaded *holder = loaded_of(code);
    struct trial *trial = &holder->trial;
    assert(turn.code == code || turn.code == &trial->rival->code);
    enum tally_verdict verdict =
        items ? tally_add(&trial->tally, clock_now() - turn.began, items) : TALLY_OPEN;
    if (verdict != TALLY_OPEN) {
        log_note("kernel %s was tried at width %u, which %s after %u pieces", code->info->name,
                 holder->rival_width, verdict == TALLY_RIVAL_WINS ? "won" : "lost",
                 trial->tally.pieces);
        trial->rival_leads = verdict == TALLY_RIVAL_WINS;
        trial->is_racing = false;
        trial->tally = (struct tally){0};
    }
    atomic_flag_clear(&trial->baton);
}
