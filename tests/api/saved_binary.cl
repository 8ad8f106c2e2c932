// The source of saved_binary.hex, built with -cl-std=CL3.0 -weft-width=4. It leaves 1234.
constant int table[] = {1000, 7};
global int offset = 200;
global int *global pointer = &offset;

kernel void k(global int *out)
{
    local int shared[2];
    shared[get_local_id(0)] = table[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = shared[0] + *pointer + convert_int(dot((float2)(3, 5), (float2)(3, 5)));
}
