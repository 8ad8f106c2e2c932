// Tells from noisy timings whether a rival is faster than the code that it challenges. Each pair
// of successive pieces, one from each side, casts a vote, and a clear margin needs few votes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Starts as all zeros.
struct tally {
    uint32_t pieces;
    int64_t votes;
    uint64_t unpaired_cost;
};

enum tally_verdict { TALLY_OPEN, TALLY_RIVAL_WINS, TALLY_RIVAL_LOSES };

bool tally_is_rivals_turn(const struct tally *tally);

// Counts a piece that ran on the side whose turn it was.
enum tally_verdict tally_add(struct tally *tally, uint64_t nanoseconds, uint64_t items);
