__constant int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float weight[9] = {4.f / 9,  1.f / 9,  1.f / 9,  1.f / 9, 1.f / 9,
                              1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

__kernel void lattice_boltzmann(__global const float *in, __global float *out,
                                __global const uchar *solid, int nx, int ny, float omega)
{
    int x = get_global_id(0), y = get_global_id(1);
    int cell = y * nx + x, cells = nx * ny;
    float f[9];
    float rho = 0, ux = 0, uy = 0;
    for (int q = 0; q < 9; q++) {
        int sx = x - cx[q], sy = y - cy[q];
        sx = sx < 0 ? nx - 1 : sx == nx ? 0 : sx;
        sy = sy < 0 ? ny - 1 : sy == ny ? 0 : sy;
        f[q] = in[q * cells + sy * nx + sx];
        rho += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
    }
    if (solid[cell]) {
        for (int q = 0; q < 9; q++)
            out[q * cells + cell] = f[opposite[q]];
        return;
    }
    ux /= rho;
    uy /= rho;
    for (int q = 0; q < 9; q++) {
        float cu = 3 * (cx[q] * ux + cy[q] * uy);
        float balance = weight[q] * rho * (1 + cu + 0.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
        out[q * cells + cell] = f[q] + omega * (balance - f[q]);
    }
}
