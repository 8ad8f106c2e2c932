// The counter is uniform inside the loop, and varies once lanes have left at different times.
//! arguments: zeros(96) ints(200, 0, 12) int(40)
//! launch: global(96) local(96)
kernel void test(global int *out, global const int *in, int limit)
{
    int i = get_global_id(0), step = 0, last = -1;
    global const int *cursor = in + i;
    for (; step < limit; step++, cursor++) {
        last = in[step];
        if (*cursor == 0)
            break;
    }
    out[i] = in[step] + 100 * step + 10000 * last + 1000000 * cursor[1];
}
