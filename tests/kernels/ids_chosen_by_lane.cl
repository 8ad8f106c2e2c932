//! arguments: zeros(480) ints(480, 0, 3)
//! launch: global(20, 6, 4) local(10, 3, 2)
kernel void test(global uint *out, global const int *axes)
{
    size_t i = (get_global_id(2) * 6 + get_global_id(1)) * 20 + get_global_id(0);
    out[i] = get_global_id(axes[i]) * 10000 + get_local_id(axes[i]) * 100 + get_local_size(axes[i]);
}
