// Neither side of a transposition is gathered or scattered an element at a time.
//! weftc --assume=all --global-size=1024,1024 --known=side=1024 --report
//! has transposition:
kernel void transpose(global const float *in, global float *out, int side)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[x * side + y] = in[y * side + x] * in[x * side + y];
}
