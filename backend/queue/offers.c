#include "backend/queue/offers.h"

#include "backend/queue/stream_state.h"
#include "backend/queue/team.h"

#include <assert.h>
#include <stdlib.h>

static struct list all_offers = LIST_INITIALIZER(all_offers);
static struct list open_offers = LIST_INITIALIZER(open_offers);
// Every worker joins the oldest gang first. Two that each held a part of the workers could wait for
// the rest for ever.
static struct list gangs = LIST_INITIALIZER(gangs);

struct offers *offers_retain(struct worker_range workers)
{
    for (struct list *link = all_offers.next; link != &all_offers; link = link->next) {
        struct offers *offers = CONTAINER_OF(link, struct offers, in_all);
        if (offers->workers.first == workers.first && offers->workers.count == workers.count) {
            offers->stream_count++;
            return offers;
        }
    }
    struct offers *offers = malloc(sizeof *offers);
    if (!offers)
        return NULL;
    *offers = (struct offers){.workers = workers, .stream_count = 1};
    list_init(&offers->commands);
    list_init(&offers->in_open);
    list_append(&all_offers, &offers->in_all);
    return offers;
}

void offers_release(struct offers *offers)
{
    if (--offers->stream_count)
        return;
    assert(list_empty(&offers->commands) && list_empty(&offers->in_open));
    list_remove(&offers->in_all);
    free(offers);
}

void offers_add(struct command *command)
{
    struct offers *offers = command->stream->offers;
    assert(list_empty(&command->in_ready));
    if (list_empty(&offers->commands))
        list_append(&open_offers, &offers->in_open);
    if (!command->team) {
        list_append(&offers->commands, &command->in_ready);
        return;
    }
    list_prepend(&offers->commands, &command->in_ready);
    if (command->team->is_gang)
        list_append(&gangs, &command->team->in_gangs);
}

void offers_withdraw(struct command *command)
{
    struct offers *offers = command->stream->offers;
    list_remove(&command->in_ready);
    if (command->team)
        list_remove(&command->team->in_gangs);
    // Devices that share a worker take turns.
    list_remove(&offers->in_open);
    if (!list_empty(&offers->commands))
        list_append(&open_offers, &offers->in_open);
}

const struct list *offers_open(void)
{
    return &open_offers;
}

static bool are_for(const struct offers *offers, uint32_t worker)
{
    return worker == OFFERS_ANY_WORKER || machine_range_has(offers->workers, worker);
}

struct command *offers_next(uint32_t worker)
{
    for (struct list *link = gangs.next; link != &gangs; link = link->next) {
        struct command *command = CONTAINER_OF(link, struct team, in_gangs)->command;
        if (are_for(command->stream->offers, worker))
            return command;
    }
    for (struct list *link = open_offers.next; link != &open_offers; link = link->next) {
        const struct offers *offers = CONTAINER_OF(link, struct offers, in_open);
        if (are_for(offers, worker))
            return CONTAINER_OF(offers->commands.next, struct command, in_ready);
    }
    return NULL;
}

void offers_forget_commands(void)
{
    while (!list_empty(&open_offers)) {
        struct offers *offers = CONTAINER_OF(open_offers.next, struct offers, in_open);
        list_init(&offers->commands);
        list_remove(&offers->in_open);
    }
    list_init(&gangs);
}
