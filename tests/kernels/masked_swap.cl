// A value that only some lanes load must stay ahead of the store that follows it.
//! arguments: ints(300, 0, 1000) ints(300, 0, 1000) zeros(300) int(64)
//! launch: global(300) local(100)
kernel void test(global int *cells, global const int *keys, global int *out, int n)
{
    int i = get_global_id(0), held = keys[i];
    for (int round = 0; round < n % 5; round++) {
        if ((held >> round) & 1) {
            int old = cells[i];
            cells[i] = held + round;
            held = old;
        }
    }
    out[i] = held;
}
