//! arguments: zeros(160) ints(400, 0, 30) int(6)
//! launch: global(160) local(80)
kernel void test(global int *out, global const int *in, int rounds)
{
    int i = get_global_id(0), sum = 0;
    for (int outer = 0; outer < rounds; outer++) {
        for (int inner = in[i] % 4; inner < 8; inner++) {
            int value = in[i + outer * 8 + inner];
            if (value == 0)
                goto done;
            if (value == 1) {
                out[i] = -sum - outer;
                return;
            }
            if (value < 5)
                break;
            if (value < 10)
                continue;
            if (value == 11)
                goto next_round;
            sum += value * inner;
        }
        sum += 1000;
    next_round:
        if (in[outer] == 29)
            break;
    }
    sum += 7;
done:
    out[i] = sum;
}
