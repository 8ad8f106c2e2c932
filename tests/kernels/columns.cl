// Unit stride runs along the second dimension.
//! arguments: zeros(1200) ints(1200, 0, 99)
//! launch: global(30, 40) local(3, 40)
//! launch: global(30, 40) local(30, 2)
kernel void test(global int *out, global const int *in)
{
    int at = get_global_id(0) * 40 + get_global_id(1);
    out[at] = in[at] + in[get_global_id(1)] * get_local_id(0);
}
