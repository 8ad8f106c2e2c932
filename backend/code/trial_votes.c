// All in integers, since an inexact result may trap in the host's floating-point mode.
#include "backend/code/trial_votes.h"

enum {
    COST_SCALE = 1024,
    FULL_VOTE = 100,       // for a side that is at least twice as fast
    RIVAL_MARGIN = 10,     // that the mean vote must pass
    DOUBT = 2 * FULL_VOTE, // and by this much more, over the square root of the pairs
    FEWEST_PAIRS_TO_WIN = 8,
    MOST_PAIRS = 512,
};

// The Thue-Morse sequence has no period that an application's launches could fall in with.
bool tally_is_rivals_turn(const struct tally *tally)
{
    return __builtin_parity(tally->pieces);
}

// Bounded, so that a piece which was preempted counts for no more than any other.
static int64_t vote_for_cheaper(uint64_t cheaper, uint64_t dearer)
{
    return dearer / 2 >= cheaper ? FULL_VOTE : (int64_t)((dearer - cheaper) * FULL_VOTE / cheaper);
}

enum tally_verdict tally_add(struct tally *tally, uint64_t nanoseconds, uint64_t items)
{
    uint64_t cost = nanoseconds * COST_SCALE / items + 1;
    bool is_rival = tally_is_rivals_turn(tally);
    if (tally->pieces++ % 2 == 0) {
        tally->unpaired_cost = cost;
        return TALLY_OPEN;
    }
    uint64_t rival = is_rival ? cost : tally->unpaired_cost;
    uint64_t holder = is_rival ? tally->unpaired_cost : cost;
    tally->votes +=
        rival < holder ? vote_for_cheaper(rival, holder) : -vote_for_cheaper(holder, rival);
    int64_t pairs = tally->pieces / 2, lead = tally->votes - RIVAL_MARGIN * pairs;
    bool is_clear = lead * lead > pairs * DOUBT * DOUBT;
    if (is_clear && lead > 0 && pairs >= FEWEST_PAIRS_TO_WIN)
        return TALLY_RIVAL_WINS;
    return (is_clear && lead < 0) || pairs == MOST_PAIRS ? TALLY_RIVAL_LOSES : TALLY_OPEN;
}
