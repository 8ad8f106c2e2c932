// A 3x3 convolution with zero padding, a bias and a ReLU, on planes in channel order.
__kernel void conv_layer(__global const float *in, __global const float *weights,
                         __global const float *bias, __global float *out, int channels, int side)
{
    int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
    float acc = bias[filter];
    for (int c = 0; c < channels; c++) {
        for (int ky = 0; ky < 3; ky++) {
            for (int kx = 0; kx < 3; kx++) {
                int iy = y + ky - 1, ix = x + kx - 1;
                if (iy >= 0 && iy < side && ix >= 0 && ix < side)
                    acc += in[(c * side + iy) * side + ix] *
                           weights[((filter * channels + c) * 3 + ky) * 3 + kx];
            }
        }
    }
    out[(filter * side + y) * side + x] = max(acc, 0.0f);
}
