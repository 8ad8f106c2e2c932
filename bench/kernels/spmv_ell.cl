#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void spmv_ell(ulong rows, uint width, global const int *columns, global const double *values,
                     global const double *x, global double *y)
{
    for (size_t row = get_global_id(0); row < rows; row += get_global_size(0)) {
        double sum = 0;
        for (size_t j = 0; j < width; j++) {
            int column = columns[row + j * rows];
            if (column != -1)
                sum += values[row + j * rows] * x[column];
        }
        y[row] = sum;
    }
}
