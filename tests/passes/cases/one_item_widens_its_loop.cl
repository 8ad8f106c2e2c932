// With one work-item in a group, lanes run across a loop's iterations, and sums keep their order.
//! weftc --local-size=1 --assume=all --ir
//! has llvm.vector.reduce.fadd
//! lacks reassoc
kernel void decay(global float *out, global const float *in)
{
    local float values[256];
    for (int i = 0; i < 256; i++)
        values[i] = in[i * i];
    float sum = 0;
    for (int i = 0; i < 256; i++)
        if (values[i] < 3)
            sum -= native_exp(native_sin(values[i])) / native_cos(values[i]);
    out[get_group_id(0)] = sum;
}
