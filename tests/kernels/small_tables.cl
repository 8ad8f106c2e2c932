// Tables that fit in a few vectors. Each buffer ends at an unmapped page, and `shorter` ends before
// its index's range does.
//! arguments: bytes(1200) bytes(256) ints(64, -99, 99) ints(10, -99, 99) zeros(1500) int(10)
//! launch: global(300) local(100)
//! launch: global(256) local(64)
constant short squares[20] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};

kernel void test(global const uchar *in, global const uchar *box, global const int *words,
                 global const int *shorter, global int *out, int count)
{
    int i = get_global_id(0);
    uchar key = in[i], other = in[i + 300];
    out[i] = box[key] + 256 * ((global const char *)box + 128)[(char)other] + squares[key & 15];
    out[i + 300] = words[key >> 2] - words[(other & 7) + 50] + ((global const short *)words)[key / 2];
    global const int2 *pairs = (global const int2 *)words;
    char4 pixel = ((global const char4 *)box)[other & 31];
    out[i + 600] = pairs[key & 7].x * pairs[key & 7].y + pixel.x - pixel.w + box[3 * (key & 63) + 1];
    int signed_key = (char)key, sum = words[clamp(signed_key, 3, 60)] + (words + 20)[signed_key % 12];
    sum += words[min((unsigned)signed_key, 40u)] + words[48 + (other & 15)];
    for (unsigned row = -8; row != 4 * count; row += 8)
        sum += words[row + ((key >> 4) | 8)] * (int)row + box[row + 8 + (other & 127)];
    out[i + 1200] = sum;
    if ((key & 15) < count)
        out[i + 900] = shorter[key & 15];
    // No lane gets here, so the table is never read.
    if (key + count > 999)
        out[i + 900] = (shorter + count)[key & 15];
}
