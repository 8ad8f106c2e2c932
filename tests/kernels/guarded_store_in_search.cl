// Scalar code makes such stores without a branch. Those that are not wanted would fault.
//! arguments: ints(600, 0, 40) ints(4000, 0, 900) ints(900, -1, 3) zeros(900) zeros(600)
//! launch: global(600) local(50)
kernel void test(global const int *lengths, global const int *edges, global const int *depths,
                 global int *marks, global int *last)
{
    int i = get_global_id(0);
    for (int e = 5 * lengths[599 - i]; e < 5 * lengths[599 - i] + lengths[i]; e++) {
        int node = edges[e], depth = depths[node];
        if (depth < 0)
            marks[node + (depth + 1) * 100000] = 1;
        if (edges[node] > 450)
            continue;
        last[i] = e;
    }
}
