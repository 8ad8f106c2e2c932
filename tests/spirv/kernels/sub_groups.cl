#include "results.h"

// Clang declares these only in its full header.
uint __attribute__((overloadable)) intel_sub_group_shuffle_down(uint now, uint next, uint delta);
uint2 __attribute__((overloadable)) intel_sub_group_block_read2(const global uint *words);

__attribute__((intel_reqd_sub_group_size(8))) kernel void test(global const uint *in,
                                                               global uint *out)
{
    int slot = 0;
    uint word = WORD(0), lane = get_sub_group_local_id();
    PUT(lane + 100 * get_sub_group_id() + 1000 * get_sub_group_size());
    PUT(get_num_sub_groups() + 100 * get_max_sub_group_size());
    PUT(sub_group_reduce_min((int)word));
    PUT(sub_group_scan_inclusive_max(word));
    PUT_REAL(sub_group_scan_exclusive_add((float)word));
    PUT(sub_group_broadcast(word, 3));
    PUT(sub_group_all(word % 8) != 0);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    PUT(sub_group_shuffle(word, word % 8));
    PUT(sub_group_shuffle_xor(word, 5));
    uint up = sub_group_shuffle_up(word, 2), down = sub_group_shuffle_down(word, 2);
    PUT(lane < 2 ? down : up);
    PUT(sub_group_rotate(word, 3));
    PUT(sub_group_clustered_rotate(word, 1, 4));
    PUT(sub_group_clustered_reduce_add(word, 4));
    PUT(intel_sub_group_shuffle_down(word, ~word, 3));
    PUT(intel_sub_group_block_read2(in + 16 * get_sub_group_id()).y);

    uint4 votes = sub_group_ballot(word >> 31 | (lane == 4));
    PUT(votes.x + get_sub_group_lt_mask().x * 256);
    PUT(sub_group_ballot_bit_count(votes) + 10 * sub_group_ballot_exclusive_scan(votes));
    PUT(sub_group_ballot_find_lsb(votes) + 10 * sub_group_ballot_find_msb(votes));
    PUT(!sub_group_inverse_ballot(votes) + 2 * !sub_group_ballot_bit_extract(votes, 1));
    if (word % 3) {
        PUT(sub_group_elect() != 0);
        PUT(sub_group_broadcast_first(word));
        PUT(sub_group_non_uniform_all_equal(word >> 31) != 0);
        PUT(sub_group_non_uniform_any(word % 5 == 0) != 0);
        PUT(sub_group_non_uniform_reduce_mul(word));
        PUT(sub_group_non_uniform_scan_inclusive_xor(word));
        PUT(sub_group_non_uniform_scan_exclusive_min((int)word));
        PUT(sub_group_non_uniform_reduce_logical_and(word % 7) != 0);
    }
}
