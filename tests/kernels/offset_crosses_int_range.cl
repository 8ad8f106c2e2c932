// The id, cut to 32 bits, wraps in the middle of a group.
//! arguments: zeros(400)
//! launch: global(100) local(50) offset(2147483630)
//! launch: global(100) local(50) offset(4294967270)
kernel void test(global long *out)
{
    size_t index = get_global_id(0) - get_global_offset(0);
    int as_signed = get_global_id(0);
    uint as_unsigned = get_global_id(0);
    out[2 * index] = as_signed < 0 ? as_signed : 1;
    out[2 * index + 1] = as_unsigned < 40 ? -1 : (long)as_unsigned;
}
