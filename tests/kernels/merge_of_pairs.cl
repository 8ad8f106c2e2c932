// The two sides of a merge, which run as one where work-items run alone. Values follow their keys.
//! arguments: zeros(1200) zeros(1200) ints(1200, -40, 40) bytes(4800) int(15)
//! launch: global(40) local(1)
//! launch: global(7) local(7) values(80)
kernel void test(global int *keys_out, global int *values_out, global const int *keys,
                 global const int *values, int run)
{
    int left = get_global_id(0) * run * 2, right = left + run, to = left;
    int left_end = right, right_end = right + run, weight = 1;
    while (left < left_end && right < right_end)
        if (keys[right] < keys[left]) {
            keys_out[to] = keys[right];
            values_out[to++] = values[right++] + weight;
            weight *= 3;
        } else {
            keys_out[to] = keys[left] - 1;
            values_out[to++] = values[left++] ^ weight;
        }
}
