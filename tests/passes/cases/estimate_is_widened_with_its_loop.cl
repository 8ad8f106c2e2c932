//! weftc --local-size=1 --assume=all --ir=inner-loops
//! has @__weft_each_rsqrt.v
//! has llvm.vector.reduce.fadd
//! weftc --local-size=1 --assume=all --ir
//! has llvm.vector.reduce.fadd
//! lacks call spir_func float @__weft
kernel void attract(global float *out, global const float *in)
{
    local float values[256];
    for (int i = 0; i < 256; i++)
        values[i] = in[i * i];
    float sum = 0;
    for (int i = 0; i < 256; i++)
        sum += native_rsqrt(native_exp(native_sin(values[i])));
    out[get_group_id(0)] = sum;
}
