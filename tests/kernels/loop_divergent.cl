//! arguments: zeros(400) ints(200, 1, 300)
//! launch: global(200) local(50)
kernel void test(global uint *out, global const uint *in)
{
    size_t i = get_global_id(0);
    uint value = in[i], steps = 0, peak = 0;
    while (value != 1) {
        peak = max(peak, value);
        value = value & 1 ? 3 * value + 1 : value / 2;
        steps++;
    }
    out[2 * i] = steps;
    out[2 * i + 1] = peak;
}
