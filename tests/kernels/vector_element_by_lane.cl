//! arguments: ints(256, 0, 99) ints(64, 0, 4)
//! launch: global(64) local(64)
kernel void test(global int4 *data, global const int *choice)
{
    int i = get_global_id(0);
    int4 value = data[i];
    value[choice[i]] = value[choice[63 - i]] + value[choice[0]];
    data[i] = value;
}
