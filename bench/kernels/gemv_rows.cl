__kernel void gemv_rows(__global const float *matrix, __global const float *vector,
                        __global float *result, uint width, uint height)
{
    size_t y = get_global_id(0);
    if (y < height) {
        __global const float *row = matrix + y * width;
        float sum = 0;
        for (uint x = 0; x < width; ++x)
            sum += row[x] * vector[x];
        result[y] = sum;
    }
}
