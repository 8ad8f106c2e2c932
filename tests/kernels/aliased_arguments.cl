//! arguments: ints(200, 0, 99) same(0) int(4)
//! launch: global(100) local(50)
kernel void test(global int *first, global int *second, int rounds)
{
    int i = 2 * get_global_id(0);
    for (int round = 0; round < rounds; round++) {
        first[i] += second[i + 1];
        second[i + 1] = second[i] - first[i + 1] / 2;
    }
}
