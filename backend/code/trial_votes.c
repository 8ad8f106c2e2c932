// All in integers, since an inexact result may trap in the host's floating-point mode.
#include "backend/code/trial_votes.h"

enum {
    COST_SCALE = 1024,
    FULL_VOTE = 100,       // for a side that is at least twice as fast
    RIVAL_MARGIN = 10,     // the rival wins if the mean vote exceeds this
    DOUBT = 2 * FULL_VOTE, // by more than DOUBT / sqrt(pairs)
    FEWEST_PAIRS_TO_WIN = 8,
    MOST_PAIRS = 512,
};

// The Thue-Morse sequence has no period that an application's launches could fall in with.
bool trial_votes_is_rivals_turn(const struct trial_votes *votes)
{
    return __builtin_parity(votes->chunks);
}

// Bounded, so that a chunk which was preempted counts for no more than any other.
static int64_t vote_for_cheaper(uint64_t cheaper, uint64_t dearer)
{
    return dearer / 2 >= cheaper ? FULL_VOTE : (int64_t)((dearer - cheaper) * FULL_VOTE / cheaper);
}

enum trial_result trial_votes_add(struct trial_votes *votes, uint64_t nanoseconds, uint64_t items)
{
    uint64_t cost = nanoseconds * COST_SCALE / items + 1;
    bool is_rival = trial_votes_is_rivals_turn(votes);
    if (votes->chunks++ % 2 == 0) {
        votes->unpaired_cost = cost;
        return TRIAL_OPEN;
    }
    uint64_t rival = is_rival ? cost : votes->unpaired_cost;
    uint64_t incumbent = is_rival ? votes->unpaired_cost : cost;
    votes->sum += rival < incumbent ? vote_for_cheaper(rival, incumbent)
                                    : -vote_for_cheaper(incumbent, rival);
    int64_t pairs = votes->chunks / 2, lead = votes->sum - RIVAL_MARGIN * pairs;
    bool is_clear = lead * lead > pairs * DOUBT * DOUBT;
    if (is_clear && lead > 0 && pairs >= FEWEST_PAIRS_TO_WIN)
        return TRIAL_RIVAL_WINS;
    return (is_clear && lead < 0) || pairs == MOST_PAIRS ? TRIAL_RIVAL_LOSES : TRIAL_OPEN;
}
