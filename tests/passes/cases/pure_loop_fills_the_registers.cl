// Eight chains hide a multiply-add's latency, and their values just fit in sixteen registers.
//! weftc --report
//! has columns
//! lacks 2 columns
//! lacks 4 columns
kernel void test(global float *values, int steps)
{
    float x = values[get_global_id(0)], y = get_global_id(0);
    for (int i = 0; i < steps; i++) {
        x = y * x + y;
        y = x * y + x;
    }
    values[get_global_id(0)] = y;
}
