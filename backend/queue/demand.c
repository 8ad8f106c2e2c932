#include "backend/queue/demand.h"

#include "support/tally.h"

#include <sys/param.h>

// Takes up to `wanted` from a count, and returns what that was before.
static uint32_t take_from(_Atomic uint32_t *count, uint32_t wanted)
{
    uint32_t seen = *count;
    while (seen && !atomic_compare_exchange_weak(TALLIED(count), &seen, seen - MIN(seen, wanted)))
        continue;
    return seen;
}

// Workers are claimed before the count is lowered, so that no demand is ever out of sight. If
// others meet it meanwhile, these are called for nothing.
static bool call_for(_Atomic uint32_t *count, struct workers_request request,
                     struct workers_call call)
{
    struct worker_set set;
    request.count = MIN(*count, request.range.count);
    uint32_t claimed = request.count ? workers_claim(&request, &set) : 0;
    if (!claimed)
        return true;
    uint32_t before = take_from(count, claimed);
    call.seat = before - MIN(before, claimed) + 1;
    return workers_send(&set, call);
}

static bool has_vacancy(const struct team *team)
{
    return team->vacancies && team->is_open;
}

bool demand_call_for_team(struct team *team, uint32_t near)
{
    return !has_vacancy(team) ||
           call_for(&team->vacancies,
                    (struct workers_request){team->workers, near, .effort = team->effort},
                    (struct workers_call){.team = team});
}

bool demand_call_for_all(uint32_t worker, uint32_t near)
{
    bool all_started = true;
    OFFERS_EACH (offers, worker) {
        for (struct team *team = offers->teams; team; team = team->next)
            all_started &= demand_call_for_team(team, near);
        if (offers->tickets)
            all_started &= call_for(
                &offers->tickets,
                (struct workers_request){offers->workers, near, .effort = WORKERS_RESERVED},
                (struct workers_call){.offers = offers});
    }
    return all_started;
}

bool demand_exists(uint32_t worker)
{
    OFFERS_EACH (offers, worker) {
        if (offers->tickets)
            return true;
        for (const struct team *team = offers->teams; team; team = team->next)
            if (has_vacancy(team))
                return true;
    }
    return false;
}

bool demand_is_pressing(uint32_t worker)
{
    OFFERS_EACH (offers, worker)
        for (const struct team *team = offers->teams; team; team = team->next)
            if (has_vacancy(team) && team->effort == WORKERS_RESERVED)
                return true;
    return false;
}

uint32_t demand_take_seat(struct team *team)
{
    return take_from(&team->vacancies, 1);
}

bool demand_take(uint32_t worker, struct workers_call *call)
{
    struct team *gang = offers_oldest_gang(worker);
    if (gang) {
        *call = (struct workers_call){.team = gang, .seat = demand_take_seat(gang)};
        return true;
    }
    OFFERS_EACH (offers, worker)
        for (struct team *team = offers->teams; team; team = team->next) {
            *call = (struct workers_call){.team = team,
                                          .seat = has_vacancy(team) ? demand_take_seat(team) : 0};
            if (call->seat)
                return true;
        }
    OFFERS_EACH (offers, worker) {
        *call = (struct workers_call){.offers = offers};
        if (take_from(&offers->tickets, 1))
            return true;
    }
    return false;
}

void demand_give_back(struct workers_call call)
{
    atomic_fetch_add(TALLIED(call.team ? &call.team->vacancies : &call.offers->tickets), 1);
}
