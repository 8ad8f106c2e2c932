// `row + k` is added in 64 bits only if it cannot wrap. Here rows are negative, or wrap back inside.
//! arguments: zeros(64) ints(4096, -99, 99) int(40) int(-2147483648)
//! launch: global(64) local(16)
//! launch: global(50) local(25) values(3)
kernel void test(global int *out, global const int *in, int n, int lowest)
{
    int id = get_global_id(0), sum = 0;
    for (int k = 0; k < n; k++)
        sum = sum * 3 + in[id * n + k];
    for (int k = 0; k < n; k++)
        if (k >= id)
            sum = sum * 3 + in[-id + k];
    for (int k = lowest; k < lowest + n; k++)
        sum = sum * 3 + in[(lowest + id) + k];
    for (int k = -2147483647 - 1; k < lowest + n; k++)
        sum = sum * 3 + in[(lowest + id) + k];
    for (int k = 2147483646; k != lowest + 2; k++)
        sum = sum * 3 + in[(lowest + 2 + id) + k];
    out[id] = sum;
}
