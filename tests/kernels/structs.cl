//! arguments: bytes(1600) zeros(400)
//! launch: global(50) local(25)
struct inner {
    short low, high;
};

struct record {
    long total;
    struct inner parts[3];
    uint weight;
    uchar tags[8];
};

struct record changed(struct record record, int part)
{
    record.parts[part].low = record.parts[2 - part].high;
    record.total ^= record.weight;
    return record;
}

kernel void test(global const struct record *in, global struct record *out)
{
    int i = get_global_id(0);
    struct record record = in[i];
    if (record.tags[0] & 1)
        record = changed(in[49 - i], record.tags[1] % 3);
    record.tags[i % 8] = i;
    out[i] = record;
}
