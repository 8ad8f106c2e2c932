// Indices that usually stay within a few vectors, up to the end of a buffer, and some that do not.
//! arguments: ints(2048, -99, 99) bytes(1024) zeros(2048) zeros(2048) zeros(2048) int(3)
//! launch: global(2048) local(256)
//! launch: global(1999) local(1) offset(49)
kernel void test(global const int *in, global const uchar *narrow, global int *halved,
                 global int *swapped, global int *scaled, int n)
{
    int i = get_global_id(0);
    halved[i] = in[i / 2 + 1024] + narrow[i >> 1] - in[2047 - i / 3];
    for (int bit = 1; bit < 64 * n; bit *= 2)
        swapped[i] += in[i ^ bit] * bit;
    int place = (int)(i * 0.375f), far = (int)(i * (float)(in[0] & 1 ? n : n + 1)) & 2047;
    scaled[i] = in[place] - 2 * in[place + 1] + narrow[place] * narrow[place + 1] + in[far];
    if (i % 16 > n)
        scaled[i] += in[(i - n - 1) / 2];
}
