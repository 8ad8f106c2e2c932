// Tells from noisy timings whether a rival is faster than the code that it challenges. Each pair
// of successive chunks, one from each side, casts a vote, and a clear margin needs few votes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Starts as all zeros.
struct trial_votes {
    uint32_t chunks;
    int64_t sum;            // positive votes are for the rival
    uint64_t unpaired_cost; // of the first chunk of a pair
};

enum trial_result { TRIAL_OPEN, TRIAL_RIVAL_WINS, TRIAL_RIVAL_LOSES };

bool trial_votes_is_rivals_turn(const struct trial_votes *votes);

// Counts a chunk that ran on the side whose turn it was.
enum trial_result trial_votes_add(struct trial_votes *votes, uint64_t nanoseconds, uint64_t items);
