#include "backend/queue/chain.h"

#include "backend/queue/chain_plan.h"
#include "backend/queue/failure_rules.h"
#include "backend/queue/stream_state.h"
#include "backend/queue/successors.h"
#include "support/clock.h"
#include "support/log.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

struct chain {
    struct chain_plan plan;
    struct successors members;
    _Atomic uint32_t stopped; // a bit for each link that has failed, or that depends on one
    _Atomic uint64_t spent[CHAIN_MOST_LINKS];
    atomic_bool has_neighbour[]; // for the start of each segment: one of its trapezoids has run
};

// ---- Failures. Links are chosen so that they cannot fail, but the host may take memory away.

// Whether `later` has one of these kinds of access to a use that a failure of `earlier` would mark.
static bool is_exposed_to(const struct command *later, unsigned access,
                          const struct command *earlier)
{
    for (uint32_t i = 0; i < earlier->use_count; i++)
        for (uint32_t j = 0; earlier->uses[i].access & WEFT_ACCESS_WRITE && j < later->use_count;
             j++)
            if (later->uses[j].access & access &&
                span_overlaps(&earlier->uses[i].span, &later->uses[j].span))
                return true;
    return false;
}

static bool uses_host_memory(const struct command *command)
{
    for (uint32_t i = 0; i < command->use_count; i++)
        if (command->uses[i].allocation && !command->uses[i].allocation->slab)
            return true;
    return false;
}

// A link that only overwrites failed bytes should heal them, and in a chain it could not. So it
// stays out, unless whatever fault could fail those bytes would fail it too.
static void leave_out_healers(struct successors *members)
{
    uint32_t origins[CHAIN_MOST_LINKS], any = 0; // the links whose fault would fail each
    for (uint32_t i = 0; i < members->count; i++) {
        const struct command *link = members->commands[i];
        uint32_t overwritten = 0;
        origins[i] = (uint32_t)uses_host_memory(link) << i;
        for (uint32_t j = 0; any && j < i; j++)
            if (members->waits_for[i] >> j & 1 ||
                is_exposed_to(link, WEFT_ACCESS_READ, members->commands[j]))
                origins[i] |= origins[j];
            else if (is_exposed_to(link, WEFT_ACCESS_WRITE, members->commands[j]))
                overwritten |= origins[j];
        any |= origins[i];
        if (overwritten & ~origins[i]) {
            members->count = i;
            members->reason = "the next would have to heal it, if the host's memory faulted";
        }
    }
}

// The first of the links in `failed` whose failure passes to link `index` by its data, or NULL.
static struct command *source_of_failure(const struct chain *chain, uint32_t index, uint32_t failed)
{
    struct command *const *links = chain->members.commands;
    for (uint32_t i = 0; i < index; i++)
        if (failed >> i & 1 &&
            is_exposed_to(links[index], WEFT_ACCESS_READ | WEFT_ACCESS_WRITE, links[i]))
            return links[i];
    return NULL;
}

__attribute__((cold)) static void stop_from(struct chain *chain, uint32_t index)
{
    uint32_t stopped = 1U << index;
    for (uint32_t i = index + 1; i < chain->plan.count; i++)
        if (chain->members.waits_for[i] & stopped || source_of_failure(chain, i, stopped))
            stopped |= 1U << i;
    chain->stopped |= stopped;
}

// A link with a failed one in its wait list fails of that when its turn comes.
static void pass_failures_on(const struct chain *chain)
{
    struct command *const *links = chain->members.commands;
    uint32_t failed = 0;
    for (uint32_t i = 0; i < chain->plan.count; i++) {
        if (!(chain->stopped >> i & 1))
            continue;
        uint32_t awaited = chain->members.waits_for[i] & failed;
        const struct command *source =
            awaited ? links[__builtin_ctz(awaited)] : source_of_failure(chain, i, failed);
        if (source && awaited)
            command_fail(links[i], failure_retain(source->failure));
        else if (source)
            failure_rules_inherit(links[i], failure_retain(source->failure));
        assert(links[i]->failure);
        failed |= 1U << i;
    }
}

// ---- Running

// One thread's part of the work.
struct turn {
    struct chain *chain;
    uint64_t now;
    uint64_t spent[CHAIN_MOST_LINKS];
};

static void run_slices(struct turn *turn, uint32_t index, uint64_t first, uint64_t end)
{
    struct command *link = turn->chain->members.commands[index];
    if (first >= end || turn->chain->stopped >> index & 1)
        return;
    link->type->run_slices(link, first, end);
    if (link->failure)
        stop_from(turn->chain, index);
    uint64_t before = turn->now;
    turn->now = clock_now();
    turn->spent[index] += turn->now - before;
}

static void run_trapezoids(struct turn *turn, uint64_t start, uint64_t end)
{
    const struct chain_plan *plan = &turn->chain->plan;
    uint64_t done[CHAIN_MOST_LINKS];
    for (uint32_t i = 0; i < plan->count; i++)
        done[i] = chain_plan_start(plan, i, start);
    for (uint64_t position = start; position < end;) {
        position = MIN(position + plan->band, end);
        for (uint32_t i = 0; i < plan->count; i++) {
            uint64_t front = chain_plan_front(plan, i, position);
            run_slices(turn, i, done[i], front);
            done[i] = MAX(done[i], front);
        }
    }
}

static uint64_t position_of(const struct chain_plan *plan, uint64_t segment)
{
    return segment == plan->segment_count ? plan->links[0].slices : segment * plan->segment;
}

// The second thread to come runs the seam, so none ever waits.
static void arrive_at(struct turn *turn, uint64_t segment)
{
    const struct chain_plan *plan = &turn->chain->plan;
    if (!segment || segment == plan->segment_count ||
        !atomic_exchange(&turn->chain->has_neighbour[segment], true))
        return;
    uint64_t position = position_of(plan, segment);
    for (uint32_t i = 0; i < plan->count; i++)
        run_slices(turn, i, chain_plan_front(plan, i, position),
                   chain_plan_start(plan, i, position));
}

// Segments that are taken together have no seam between them.
static void run(struct command *command, uint64_t first, uint64_t end)
{
    struct chain *chain = command->payload;
    struct turn turn = {.chain = chain, .now = clock_now()};
    run_trapezoids(&turn, position_of(&chain->plan, first), position_of(&chain->plan, end));
    arrive_at(&turn, first);
    arrive_at(&turn, end);
    for (uint32_t i = 0; i < chain->plan.count; i++)
        atomic_fetch_add_explicit(&chain->spent[i], turn.spent[i], memory_order_relaxed);
}

static const struct command_type chain_type = {.name = "chain", .run = run, .unbounded = true};

bool chain_is(const struct command *command)
{
    return command->type == &chain_type;
}

// ---- Forming and ending

static void log_chain(const struct chain *chain, bool was_planned, const char *reason)
{
    const struct chain_plan *plan = &chain->plan;
    struct command *const *links = chain->members.commands;
    log_note("chained %u commands, from %s to %s, in %" PRIu64 " segments%s%s%s", plan->count,
             links[0]->name, links[plan->count - 1]->name, plan->segment_count,
             was_planned ? ", as planned before" : "", reason ? ". It ends there, because " : "",
             reason ? reason : "");
}

static void start_links(struct command *command)
{
    const struct chain *chain = command->payload;
    const struct command *first = chain->members.commands[0];
    command->stream = first->stream;
    command->sequence = first->sequence;
    command->units = chain->plan.segment_count;
    atomic_init(&command->status, COMMAND_RUNNING);
    for (uint32_t i = 0; i < chain->plan.count; i++) {
        struct command *link = chain->members.commands[i];
        link->chain = first->sequence + 1;
        link->keeps_output_cached = chain->plan.links[i].is_reused;
        link->type->start(link);
        assert(!link->units_may_wait);
        command->cost += link->cost;
        command->needs_worker |= link->needs_worker;
    }
    command->times[COMMAND_TIME_STARTED] = clock_now();
}

struct command *chain_form(struct command *first)
{
    struct successors members;
    successors_gather(first, &members);
    leave_out_healers(&members);
    struct sweep *sweeps[CHAIN_MOST_LINKS];
    for (uint32_t i = 0; i < members.count; i++)
        sweeps[i] = members.commands[i]->sweep;
    struct chain_plan plan = {0};
    bool was_planned = members.count > 1 &&
                       chain_plan_make(&plan, sweeps, members.count, first->stream->workers.count);
    const char *reason = plan.reason ? plan.reason : members.reason;
    struct command *command =
        plan.count > 1 ? command_create(&chain_type, 0, sizeof(struct chain) + plan.segment_count)
                       : NULL;
    if (!command) {
        first->why_unchained = plan.count > 1 ? "there is no memory" : reason;
        return NULL;
    }
    struct chain *chain = memset(command->payload, 0, sizeof *chain + plan.segment_count);
    chain->plan = plan;
    chain->members = members;
    log_chain(chain, was_planned, reason);
    start_links(command);
    return command;
}

struct command *chain_end(struct command *command, uint64_t now)
{
    const struct chain *chain = command->payload;
    uint64_t began = command->times[COMMAND_TIME_STARTED], total = 0, so_far = 0, time = began;
    for (uint32_t i = 0; i < chain->plan.count; i++)
        total += chain->spent[i] + 1;
    pass_failures_on(chain);
    for (uint32_t i = 0; i < chain->plan.count; i++) {
        struct command *link = chain->members.commands[i];
        link->has_run = i > 0;
        if (link->has_run)
            link->times[COMMAND_TIME_SUBMITTED] = time;
        link->times[COMMAND_TIME_STARTED] = time;
        so_far += chain->spent[i] + 1;
        time = began + (uint64_t)((__uint128_t)(now - began) * so_far / total);
        link->times[COMMAND_TIME_ENDED] = time;
        if (link->type->finish)
            link->type->finish(link, chain->spent[i]);
    }
    struct command *first = chain->members.commands[0];
    atomic_store_explicit(&command->status, COMMAND_COMPLETE, memory_order_relaxed);
    command_release(command);
    return first;
}
