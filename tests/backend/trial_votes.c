// The results that made-up timings lead to.
#include "backend/code/trial_votes.h"
#include "tests/harness/harness.h"

struct timings {
    uint64_t incumbent, rival; // nanoseconds for each work-item
    unsigned stall_period;     // every so many chunks, one is preempted
    unsigned phases;           // the launches are by turns 1, 2 and so on times as costly
};

static enum trial_result run(struct timings timings, unsigned *chunks)
{
    struct trial_votes votes = {0};
    enum trial_result result = TRIAL_OPEN;
    for (*chunks = 0; result == TRIAL_OPEN && *chunks < 100000; ++*chunks) {
        uint64_t items = 64 << *chunks % 5;
        uint64_t time =
            items * (trial_votes_is_rivals_turn(&votes) ? timings.rival : timings.incumbent);
        time *= timings.phases ? 1 + *chunks % timings.phases : 1;
        time += timings.stall_period && *chunks % timings.stall_period == 0 ? 4000000000 : 0;
        result = trial_votes_add(&votes, time, items);
    }
    return result;
}

TEST(a_wide_margin_settles_it_soon)
{
    unsigned chunks;
    CHECK_EQUAL(run((struct timings){.incumbent = 10, .rival = 200}, &chunks), TRIAL_RIVAL_LOSES);
    CHECK(chunks <= 8);
    CHECK_EQUAL(run((struct timings){.incumbent = 30, .rival = 10}, &chunks), TRIAL_RIVAL_WINS);
    CHECK(chunks <= 16);
}

TEST(a_rival_must_be_clearly_faster)
{
    unsigned chunks;
    CHECK_EQUAL(run((struct timings){.incumbent = 125, .rival = 100}, &chunks), TRIAL_RIVAL_WINS);
    CHECK_EQUAL(run((struct timings){.incumbent = 110, .rival = 100}, &chunks), TRIAL_RIVAL_LOSES);
}

TEST(stalls_and_phases_do_not_decide_it)
{
    unsigned chunks;
    for (unsigned period = 2; period < 9; period++) {
        CHECK_EQUAL(run((struct timings){10, 20, period + 4, 0}, &chunks), TRIAL_RIVAL_LOSES);
        CHECK_EQUAL(run((struct timings){20, 10, period + 4, 0}, &chunks), TRIAL_RIVAL_WINS);
        CHECK_EQUAL(run((struct timings){10, 10, 0, period}, &chunks), TRIAL_RIVAL_LOSES);
        CHECK_EQUAL(run((struct timings){30, 10, 0, period}, &chunks), TRIAL_RIVAL_WINS);
    }
}
