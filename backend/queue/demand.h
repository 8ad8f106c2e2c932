// Brings workers and work together, with no lock. *Demand* is a team's vacancy or a ticket.
//
// Whoever adds to the demand then calls idle workers for it, and a worker that has become idle then
// looks at the demand. So one of the two always sees the other.
#pragma once

#include "backend/queue/offers.h"

// These call idle workers, from `near` outwards. They return false if a thread could not start.
bool demand_call_for_team(struct team *team, uint32_t near);
// For all the demand that `worker` could meet.
bool demand_call_for_all(uint32_t worker, uint32_t near);

bool demand_exists(uint32_t worker);

// Whether a team that is worth any effort has a vacancy. That goes before starting a command.
bool demand_is_pressing(uint32_t worker);

// Takes what the worker should do next, as if it had been called for that. Fails if there is none.
bool demand_take(uint32_t worker, struct workers_call *call);

// Takes a vacancy if there is one, and returns its seat, or else 0.
uint32_t demand_take_seat(struct team *team);

// For a worker that cannot answer its call. It must then call others.
void demand_give_back(struct workers_call call);
