// Every lane leaves by the uniform `break`. The short blocks where the other paths would have met
// run for no lane, and must not start the rest of the iteration.
//! arguments: zeros(64) ints(64, 0, 64) int(1) int(1)
//! launch: global(64) local(64)
kernel void test(global uint *out, global const int *in, int side, int stop)
{
    int i = get_global_id(0);
    uint value = i, last = 7;
    for (int step = 0; step < (in[i] & 7); step++) {
        if (side) {
            last = in[(i + step) % 64];
            if (stop)
                break;
        } else if (in[i] & 8) {
            out[i] += 1;
            if (in[i] & 16)
                continue;
        }
        value = value * 3 + last;
    }
    out[i] += value + 5 * last;
}
