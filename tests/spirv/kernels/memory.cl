#include "results.h"

typedef struct {
    char tag;
    float3 place;
    short counts[3];
} record;

constant record records[] = {{1, (float3)(2), {3, 4, 5}}, {6, (float3)(7), {8, 9, 10}}};
global uint primes[] = {2, 3, 5, 7};
global uint *global chosen = primes;

record changed(record copy, int index)
{
    copy.counts[index] += copy.tag;
    return copy;
}

uint sum_of(const uint *words)
{
    return words[0] + words[1];
}

kernel void test(global const uint *in, global uint *out)
{
    int slot = 0;
    size_t item = get_global_id(0);
    record original = records[WORD(0) >> 31];
    record other = changed(original, WORD(1) % 3);
    PUT(original.counts[1] + 100 * other.counts[1] + other.place.z);
    PUT(chosen[WORD(0) % 4]);

    uint mine[8] = {0};
    mine[WORD(0) % 8] = WORD(1);
    vstore3(vload3(item, in), 1, mine);
    PUT(sum_of(mine + 2) + sum_of(in + item));
    PUT(to_global((const uint *)in) != 0);

    ushort halves[8] = {0};
    float4 reals = (float4)(WORD(0) >> 20, 1, 2, WORD(1) >> 20) / 7;
    vstore_half4_rtp(reals, 0, (half *)halves);
    vstore_half(reals.x, 4, (half *)halves);
    PUT_REALS(vload_half4(0, (half *)halves));
    PUT_REAL(vload_half(4, (half *)halves));
    switch (WORD(0) % 5) {
    case 1:
    case 3:
        PUT(1);
        break;
    default:
        PUT(2);
    }
}
