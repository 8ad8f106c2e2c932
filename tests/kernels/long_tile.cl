// A tile so long that it is a function of its own, with a remainder and guarded gathers.
//! arguments: zeros(100) ints(400, -8, 300) ints(600, 0, 1000)
//! launch: global(100)
//! launch: global(96) local(32) offset(3)
#define STEP(i)                                                                                    \
    at = index[id + (i)];                                                                          \
    sum = 3 * sum + (at >= 0 ? data[at + (i)] : id);
#define STEP4(i) STEP(i) STEP(i + 1) STEP(i + 2) STEP(i + 3)
#define STEP16(i) STEP4(i) STEP4(i + 4) STEP4(i + 8) STEP4(i + 12)

kernel void test(global uint *out, global const int *index, global const uint *data)
{
    int id = get_global_id(0), at;
    uint sum = 0;
    STEP16(0) STEP16(16) STEP16(32) STEP16(48) STEP16(64) STEP16(80) STEP16(96)
    out[id] = sum;
}
