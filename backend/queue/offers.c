#include "backend/queue/offers.h"

#include "backend/queue/stream_state.h"
#include "support/tally.h"

#include <assert.h>
#include <stdlib.h>

static struct offers *_Atomic all_offers;
static _Atomic uint64_t gang_count;

// Guarded by the scheduler's lock.
static _Alignas(128) struct list open_offers = LIST_INITIALIZER(open_offers); // with a command
static struct list news = LIST_INITIALIZER(news);

static void clear(struct offers *offers)
{
    offers->tickets = offers->announced = 0;
    list_init(&offers->commands);
    list_init(&offers->in_open);
    list_init(&offers->in_news);
}

struct offers *offers_for(struct worker_range workers)
{
    OFFERS_EACH (offers, workers.first)
        if (offers->workers.first == workers.first && offers->workers.count == workers.count)
            return offers;
    struct offers *offers = aligned_alloc(_Alignof(struct offers), sizeof *offers);
    if (!offers)
        return NULL;
    *offers = (struct offers){.next = all_offers, .workers = workers};
    clear(offers);
    all_offers = offers;
    return offers;
}

void offers_add(struct command *command)
{
    struct offers *offers = command->stream->offers;
    assert(list_empty(&command->in_ready) && !command->is_announced);
    if (list_empty(&offers->commands))
        list_append(&open_offers, &offers->in_open);
    if (list_empty(&offers->in_news))
        list_append(&news, &offers->in_news);
    list_append(&offers->commands, &command->in_ready);
}

void offers_withdraw(struct command *command)
{
    struct offers *offers = command->stream->offers;
    list_remove(&command->in_ready);
    // Devices that share a worker take turns.
    list_remove(&offers->in_open);
    if (list_empty(&offers->commands))
        list_remove(&offers->in_news);
    else
        list_append(&open_offers, &offers->in_open);
    if (!command->is_announced)
        return;
    uint32_t left = offers->announced - 1, tickets = offers->tickets;
    atomic_store_explicit(&offers->announced, left, memory_order_relaxed);
    while (tickets > left &&
           !atomic_compare_exchange_weak(TALLIED(&offers->tickets), &tickets, left))
        continue;
}

static uint32_t announce_commands(struct offers *offers)
{
    uint32_t count = 0;
    for (struct list *link = offers->commands.previous; link != &offers->commands;
         link = link->previous, count++) {
        struct command *command = CONTAINER_OF(link, struct command, in_ready);
        assert(command_status(command) == COMMAND_SUBMITTED && !command->in_reserve);
        if (command->is_announced)
            break;
        command->is_announced = true;
    }
    return count;
}

bool offers_announce(void)
{
    bool has_tickets = false;
    while (!list_empty(&news)) {
        struct offers *offers = CONTAINER_OF(news.next, struct offers, in_news);
        list_remove(&offers->in_news);
        uint32_t count = announce_commands(offers);
        atomic_store_explicit(&offers->announced, offers->announced + count, memory_order_relaxed);
        atomic_fetch_add(TALLIED(&offers->tickets), count);
        has_tickets |= count > 0;
    }
    return has_tickets;
}

static bool are_for(const struct offers *offers, uint32_t worker)
{
    return worker == OFFERS_ANY_WORKER || machine_range_has(offers->workers, worker);
}

struct command *offers_next(uint32_t worker)
{
    for (struct list *link = open_offers.next; link != &open_offers; link = link->next) {
        const struct offers *offers = CONTAINER_OF(link, struct offers, in_open);
        if (are_for(offers, worker))
            return CONTAINER_OF(offers->commands.next, struct command, in_ready);
    }
    return NULL;
}

void offers_open_gang(struct team *team)
{
    team->gang = ++gang_count;
    team_open(team, TEAM_NO_FOUNDER, WORKERS_RESERVED);
}

void offers_forget_commands(void)
{
    OFFERS_EACH (offers, OFFERS_ANY_WORKER) {
        clear(offers);
        for (struct team *team = offers->teams; team; team = team->next)
            team_forget_members(team);
    }
    list_init(&open_offers);
    list_init(&news);
}

struct offers *offers_after(const struct offers *previous, uint32_t worker)
{
    struct offers *offers = previous ? previous->next : all_offers;
    while (offers && !are_for(offers, worker))
        offers = offers->next;
    return offers;
}

struct team *offers_oldest_gang(uint32_t worker)
{
    if (!gang_count)
        return NULL;
    struct team *oldest = NULL;
    uint64_t lowest = UINT64_MAX;
    OFFERS_EACH (offers, worker)
        for (struct team *team = offers->teams; team; team = team->next) {
            uint64_t number = team->is_open ? team->gang : 0;
            if (number && number < lowest) {
                oldest = team;
                lowest = number;
            }
        }
    return oldest;
}
