//! arguments: zeros(1100) ints(1100, -99, 99)
//! launch: global(1)
//! launch: global(1009)
//! launch: global(66) local(1)
//! launch: global(1023) local(33) offset(5)
//! launch: global(1024) local(256) offset(76)
kernel void test(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    out[i] += in[i] * 3 + (int)i;
}
