// Loops that get a copy without checks, whose ends are inside, just outside, or reached by wrapping.
//! arguments: zeros(64) ints(65, 0, 40) ints(40, 0, 1000) int(0)
//! launch: global(64) local(16) values(0)
//! launch: global(64) local(1) values(1)
//! launch: global(61) values(3)
//! launch: global(64) local(16) values(-2)
//! strays
kernel void test(global uint *out, global const int *starts, global const uint *data, int shift)
{
    size_t id = get_global_id(0);
    within(data, 160);
    uint sum = 0;
    for (int j = starts[id]; j < starts[id + 1]; j++)
        sum = 3 * sum + *may_read(data + (j + shift), 1);
    for (long j = starts[id]; j <= starts[id + 1]; j += 3)
        sum = 5 * sum + *may_read(data + shift + j, 1);
    for (int j = 0; j < starts[id]; j++)
        sum = 7 * sum + *may_read(data + (38 - j + shift), 1);
    uint wrapping = UINT_MAX - starts[id] % 3;
    do
        sum = 9 * sum + *may_read(data + (wrapping + 2 + shift), 1);
    while (++wrapping < (uint)starts[id + 1]);
    out[id] = sum;
}
