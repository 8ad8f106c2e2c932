// Uniform, affine, varying, vector, boolean and array values all live across barriers.
//! arguments: zeros(210) ints(210, 0, 50)
//! launch: global(5, 7, 6) local(5, 7, 3)
//! launch: global(210, 1, 1) local(42, 1, 1)
kernel void test(global int *out, global int *data)
{
    int i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    int count = get_local_size(0) * get_local_size(1) * get_local_size(2), first = i / count * count;
    int shared = data[first], mine = data[i], history[3] = {0};
    bool odd = mine & 1;
    int4 spread = (int4){i, mine, shared, 1};
    global int *slot = &data[i];
    for (int round = 0; round < 3; round++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        *slot = mine + round;
        barrier(CLK_GLOBAL_MEM_FENCE);
        history[(round + mine) % 3] = data[first + (i + 1) % count];
        spread = spread.yzwx + round;
    }
    out[i] = shared + (odd ? history[0] : 100 * history[2]) + spread.x * 3 + spread.y * 5 + spread.w;
}
