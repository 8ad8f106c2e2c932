//! arguments: ints(2048, 0, 1000)
//! launch: global(256) local(64)
//! launch: global(100) local(20)
// The write of field 2 moves down to that of field 1. So the read that overlaps it must not move up
// to the read of field 1, though it would pass only another field's write in the source.
kernel void test(global uint *words)
{
    uint id = get_global_id(0);
    global uint *record = words + 8 * id;
    record[2] = id;
    record[1] += 5;
    uint2 pair = vload2(1, record);
    record[7] = pair.x * 3 + pair.y;
}
