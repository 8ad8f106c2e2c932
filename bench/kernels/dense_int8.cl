// A quantised fully connected layer. Both operands are stored with the depth innermost.
kernel void dense_int8(global const char *inputs, global const char *weights, global int *out,
                       int depth)
{
    int neuron = get_global_id(0), sample = get_global_id(1);
    int4 acc = 0;
    for (int k = 0; k < depth / 4; k++)
        acc += convert_int4(vload4(k, inputs + sample * depth)) *
               convert_int4(vload4(k, weights + neuron * depth));
    out[sample * get_global_size(0) + neuron] = acc.x + acc.y + acc.z + acc.w;
}
