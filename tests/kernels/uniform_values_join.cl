// Every value is the same for all work-items, but which one arrives is not.
//! arguments: zeros(128) ints(128, 0, 4) int(11) int(23)
//! launch: global(128) local(64)
kernel void test(global int *out, global const int *in, int first, int second)
{
    int i = get_global_id(0), chosen = in[first];
    if (in[i] == 1) {
        out[i] = 1;
        chosen = in[second] + 10;
    } else if (first < second) {
        if (in[i] == 2)
            chosen = 77;
    }
    out[i] += 2 * in[chosen] + chosen;
}
