// The verdicts that made-up timings lead to.
#include "backend/code/trial_votes.h"
#include "tests/harness/harness.h"

struct race {
    uint64_t holder, rival; // nanoseconds for each work-item
    unsigned stall_period;  // every so many pieces, one is preempted
    unsigned phases;        // the launches are by turns 1, 2 and so on times as costly
};

static enum tally_verdict run(struct race race, unsigned *pieces)
{
    struct tally tally = {0};
    enum tally_verdict verdict = TALLY_OPEN;
    for (*pieces = 0; verdict == TALLY_OPEN && *pieces < 100000; ++*pieces) {
        uint64_t items = 64 << *pieces % 5;
        uint64_t time = items * (tally_is_rivals_turn(&tally) ? race.rival : race.holder);
        time *= race.phases ? 1 + *pieces % race.phases : 1;
        time += race.stall_period && *pieces % race.stall_period == 0 ? 4000000000 : 0;
        verdict = tally_add(&tally, time, items);
    }
    return verdict;
}

TEST(a_wide_margin_settles_it_soon)
{
    unsigned pieces;
    CHECK_EQUAL(run((struct race){.holder = 10, .rival = 200}, &pieces), TALLY_RIVAL_LOSES);
    CHECK(pieces <= 8);
    CHECK_EQUAL(run((struct race){.holder = 30, .rival = 10}, &pieces), TALLY_RIVAL_WINS);
    CHECK(pieces <= 16);
}

TEST(a_rival_must_be_clearly_faster)
{
    unsigned pieces;
    CHECK_EQUAL(run((struct race){.holder = 125, .rival = 100}, &pieces), TALLY_RIVAL_WINS);
    CHECK_EQUAL(run((struct race){.holder = 110, .rival = 100}, &pieces), TALLY_RIVAL_LOSES);
}

TEST(stalls_and_phases_do_not_decide_it)
{
    unsigned pieces;
    for (unsigned period = 2; period < 9; period++) {
        CHECK_EQUAL(run((struct race){10, 20, period + 4, 0}, &pieces), TALLY_RIVAL_LOSES);
        CHECK_EQUAL(run((struct race){20, 10, period + 4, 0}, &pieces), TALLY_RIVAL_WINS);
        CHECK_EQUAL(run((struct race){10, 10, 0, period}, &pieces), TALLY_RIVAL_LOSES);
        CHECK_EQUAL(run((struct race){30, 10, 0, period}, &pieces), TALLY_RIVAL_WINS);
    }
}
