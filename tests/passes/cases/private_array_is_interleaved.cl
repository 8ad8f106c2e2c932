// A uniform index into a private array is one vector access.
//! weftc --width=4 --report
//! has 4 lanes along dimension 0
//! lacks gather
//! lacks scatter
kernel void test(global float *data, int n)
{
    float history[100];
    for (int i = 0; i < n; i++)
        history[i] = data[get_global_id(0)] * i;
    data[get_global_id(0)] = history[n / 2];
}
