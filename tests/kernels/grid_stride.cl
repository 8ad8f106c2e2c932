//! arguments: floats(1003, -4, 4) floats(1003, -4, 4) zeros(128) int(1003)
//! launch: global(128) local(32)
//! launch: global(75) local(25)
kernel void test(global float *data, global const float *scale, global float *sums, int count)
{
    float sum = 0;
    for (int i = get_global_id(0); i < count; i += get_global_size(0))
        sum += data[i] *= scale[i];
    sums[get_global_id(0)] = sum;
}
