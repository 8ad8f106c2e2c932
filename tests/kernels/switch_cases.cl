//! arguments: zeros(256) ints(256, 0, 9) int(2)
//! launch: global(256) local(128)
kernel void test(global int *out, global const int *in, int mode)
{
    int i = get_global_id(0), result = i;
    for (int round = 0; round < 3; round++) {
        switch (in[(i + round) % 256]) {
        case 0:
            result += 5;
        case 1:
        case 2:
            result *= 3;
            break;
        case 4:
            continue;
        case 5:
            out[i] = -result;
            return;
        case 7:
            switch (mode + round) {
            case 2:
                result = in[round];
                break;
            case 4:
                result ^= 9;
            }
        default:
            result -= 1;
        }
        result += 100;
    }
    out[i] = result;
}
