// Within a tile, a quotient of the id is uniform and a remainder is consecutive.
//! weftc --width=4 --report
//! has 4 lanes along dimension 0
//! lacks gather
//! lacks scatter
kernel void test(global const float *rows, global const float *columns, global float *out, uint n)
{
    uint i = get_global_id(0);
    out[i] = rows[i / n] * columns[i % n];
}
