// The work that a thread may take: commands that are ready, and teams that are open.
//
// They are kept apart by the workers that may run them, so a thread that looks for work never walks
// past what waits for another sub-device.
//
// Announcing a command issues a *ticket*, which stands for any one command of the same offers. A
// worker goes for the scheduler's lock only with a ticket, so few of many idle workers do.
#pragma once

#include "backend/queue/team.h"

// Shared by the streams that have the same workers. It is never freed, so it is read with no lock.
struct offers {
    struct offers *next;
    struct worker_range workers;
    struct team *_Atomic teams;

    _Atomic uint32_t tickets;   // that nobody holds. With those that are held, at least `announced`
    _Atomic uint32_t announced; // changed under the scheduler's lock

    // Guarded by the scheduler's lock.
    _Alignas(128) struct list commands; // the announced ones come first
    struct list in_open;
    struct list in_news; // while it may have commands to announce
};

// For a thread that serves every stream.
#define OFFERS_ANY_WORKER UINT32_MAX

// ---- With the scheduler's lock

// For a new stream. Returns NULL when there is no memory.
struct offers *offers_for(struct worker_range workers);

void offers_add(struct command *command);
void offers_withdraw(struct command *command);

// Issues a ticket for each command that has had none, and returns whether there was one.
bool offers_announce(void);

// The command that this worker should start next, or NULL.
struct command *offers_next(uint32_t worker);

// Opens a gang, after all earlier ones.
void offers_open_gang(struct team *team);

// In a forked child, where the commands are the parent's.
void offers_forget_commands(void);

// ---- With or without it

// The first, after `previous` unless that is NULL, that the worker may take from.
struct offers *offers_after(const struct offers *previous, uint32_t worker);

#define OFFERS_EACH(offers, worker)                                                                \
    for (struct offers *offers = NULL; (offers = offers_after(offers, worker));)

// Every worker joins the oldest open gang first. Two that each held a part of the workers could
// wait for the rest for ever.
struct team *offers_oldest_gang(uint32_t worker);
