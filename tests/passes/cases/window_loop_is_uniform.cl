// Both ends move with the work-item, so all lanes repeat equally often and need no mask.
//! weftc --width=4 --local-size=4 --ir
//! has load <4 x float>
//! lacks masked.load
kernel void test(global const float *in, global float *out, int radius)
{
    int x = get_local_id(0);
    float sum = 0;
    for (int i = x - radius; i <= x + radius; i++)
        sum += in[i];
    out[x] = sum;
}
