// The tally is updated whole. A write at a computed index would go through the stack.
//! weftc --ir=variable-indices
//! has add <16 x i32>
//! lacks insertelement <16 x i32> %
//! weftc --report
//! has scalar plan gets a trial
kernel void test(global const uint *keys, global uint *counts, int length)
{
    uint id = get_global_id(0), tally[16] = {0};
    for (int i = 0; i < length; i++)
        tally[keys[id * length + i] & 15]++;
    for (int digit = 0; digit < 16; digit++)
        counts[id * 16 + digit] = tally[digit];
}
