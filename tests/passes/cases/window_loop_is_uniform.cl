// Both ends move with the work-item, so all lanes repeat equally often and need no mask, once a
// test has found that neither end wraps within the tile. A reach from memory allows no such test.
//! weftc --kernel=fixed --width=4 --local-size=4 --ir
//! has = load <4 x float>
//! weftc --kernel=loaded --width=4 --local-size=4 --ir --report
//! has fadd <4 x float>
//! lacks checks before
float sum_around(global const float *in, int x, int radius)
{
    float sum = 0;
    for (int i = x - radius; i <= x + radius; i++)
        sum += in[i];
    return sum;
}

kernel void fixed(global const float *in, global float *out, int radius)
{
    out[get_local_id(0)] = sum_around(in, get_local_id(0), radius);
}

kernel void loaded(global const float *in, global float *out, global const int *radii)
{
    out[get_local_id(0)] = sum_around(in, get_local_id(0), radii[get_local_id(0)]);
}
