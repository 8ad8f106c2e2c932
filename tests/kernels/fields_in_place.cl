//! arguments: ints(1024, 0, 1000) int(1)
//! launch: global(256) local(64)
//! launch: global(100) local(20)
// Accesses to a record's fields are merged past each other, but never past one to the same field.
kernel void test(global int *words, int one)
{
    global int *record = words + 4 * get_global_id(0);
    record[0] += 1;
    record[1] += record[0];
    record[one] *= 3;
    record[2] += record[1];
    record[1] ^= record[3];
    record[3] -= record[one + 1];
}
