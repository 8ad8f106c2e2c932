// Another argument overwrites what a recurrence has just stored.
//! arguments: ints(1280, -9, 9) same(0) int(20)
//! launch: global(64) local(32)
kernel void test(global int *sums, global int *marks, int n)
{
    int start = get_global_id(0) * n;
    for (int j = 1; j < n; j++) {
        sums[start + j] += sums[start + j - 1];
        marks[start + j] &= 7;
    }
}
