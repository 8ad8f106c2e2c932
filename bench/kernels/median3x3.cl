// The input has a border of one pixel.
kernel void median3x3(global const ushort *in, global ushort *out, int width)
{
    int x = get_global_id(0), y = get_global_id(1);
    ushort window[9];
    int n = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            window[n++] = in[(y + 1 + dy) * (width + 2) + x + 1 + dx];

    for (int i = 0; i < 5; i++) {
        int least = i;
        for (int j = i + 1; j < 9; j++)
            if (window[j] < window[least])
                least = j;
        ushort held = window[i];
        window[i] = window[least];
        window[least] = held;
    }
    out[y * width + x] = window[4];
}
