// Each work-item walks its own row of several arrays of structs, as in code written for CPUs.
kernel void own_rows(global double *out, global const double *state, global const double *speed,
                     int length)
{
    int row = get_global_id(0) * length;
    for (int i = row + 1; i < row + length - 1; i++)
        for (int field = 0; field < 5; field++)
            out[5 * i + field] = state[5 * (i + 1) + field] * speed[i + 1] -
                                 state[5 * (i - 1) + field] * speed[i - 1];
}
