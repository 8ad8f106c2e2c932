// Each work-item has its own copy of an argument passed by value.
//! arguments: zeros(96) struct(3, 10, 20, 30, 40)
//! launch: global(96) local(48)
struct parameters {
    int scale;
    int terms[4];
};

kernel void test(global int *out, struct parameters parameters)
{
    int i = get_global_id(0);
    parameters.terms[i % 4] += i;
    if (i % 5 == 0)
        parameters.scale++;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = parameters.scale * parameters.terms[i / 3 % 4];
}
