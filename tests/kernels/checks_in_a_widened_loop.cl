// A heavy loop of a lone work-item is widened in a copy of its region, which has checks too.
//! arguments: zeros(1) floats(64, -1, 1)
//! launch: global(1) local(1)
kernel void test(global float *out, global const float *in)
{
    float t = 0;
    for (int j = 0; j < 64; j++) {
        float v = in[j + get_global_id(0)], p = v;
#pragma unroll
        for (int k = 0; k < 20; k++)
            p = p * v + 0.875f;
        if (v > 0)
            t -= p;
    }
    out[get_global_id(0)] = t;
}
