// Each work-item walks a chunk of its own. Chunks end at different times, and some are empty.
//! arguments: floats(9000, -1, 1) zeros(9000) zeros(200) ints(9000, 0, 99) int(75) int(8950)
//! launch: global(200) local(1)
//! launch: global(131) local(131)
//! launch: global(8) local(1)
//! launch: global(40, 3) local(8, 1)
kernel void test(global const float *in, global float *sums, global int *hashes,
                 global const int *text, int length, int count)
{
    int id = get_global_id(0) * get_global_size(1) + get_global_id(1), start = id * length;
    int end = start + length - id % 23 < count ? start + length - id % 23 : count;
    float sum = 0;
    for (int i = start; i < end; i++) {
        sum += in[i];
        sums[i] = sum;
    }
    uint hash = 0;
    for (int round = 0; round < 1 + id % 2; round++)
        for (int i = id * 44; i < (id + 1) * 44 - id % 7 * (int)get_global_id(1); i++)
            hash = hash * 31 + text[i] + round;
    hashes[id] = hash;
}
