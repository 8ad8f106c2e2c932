// The count is kept for every lane that is on, so nothing asks which of them leave.
//! weftc --width=4 --local-size=4 --ir
//! has fcmp olt <4 x float>
//! lacks xor <4 x
kernel void test(global const float *in, global int *out)
{
    float x = in[get_local_id(0)];
    int count = 0;
    do {
        x = x * x + 0.3f;
        count++;
    } while (x < 100);
    out[get_local_id(0)] = count;
}
