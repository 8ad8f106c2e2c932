// LLVM's code generator never ends on this kernel with 48 elements in a vector.
//! weftc --ir
//! has fptrunc
//! lacks <48 x
//! lacks <24 x double>
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void narrow(global const double3 *in, global half3 *out)
{
    out[get_global_id(0)] = convert_half3_rtz(in[get_global_id(0)]);
}
