// Loops whose two ends both move with the work-item, clamped and not.
//! arguments: zeros(1500) ints(1600, -50, 50) int(3) int(150)
//! launch: global(150, 10) local(50, 2)
//! launch: global(147, 3) local(7, 1) offset(3, 1)
kernel void test(global int *out, global const int *in, int radius, int width)
{
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int j = max(y - 1, 0); j < min(y + 2, 10); j++)
        for (int i = max(x - radius, 0); i < min(x + radius + 1, width); i++)
            sum = sum * 3 % 1001 + in[j * width + i];
    for (int i = x; i <= x + radius; i++)
        sum += in[i] * (i - x);
    if (x % 5)
        for (int i = x - 1; i < x + radius; i += 2)
            sum -= in[i];
    out[y * width + x] = sum;
}
