//! arguments: zeros(100) zeros(100) ints(100, 0, 3)
//! launch: global(100) local(100)
kernel void test(global int *first, global int *second, global const int *in)
{
    int i = get_global_id(0), near = 1, far = 2;
    global int *target = in[i] ? first : second;
    private int *counter = in[i] == 2 ? &near : &far;
    *counter += i;
    target[i] = near * 1000 + far;
}
