//! arguments: zeros(90) ints(8, 0, 50) ints(90, 0, 6)
//! launch: global(90) local(30)
constant short primes[2][3] = {{2, 3, 5}, {7, 11, 13}};

kernel void test(global int *out, constant int *weights, global const int *in)
{
    int i = get_global_id(0);
    out[i] = primes[in[i] / 3][in[i] % 3] * weights[in[i]] + weights[7] + "abcdef"[in[i]];
}
