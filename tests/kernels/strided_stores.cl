// The gaps between the stores must keep their contents.
//! arguments: ints(179, 0, 99) bytes(268) ints(90, 0, 99) ints(720, 0, 99)
//! launch: global(90) local(45)
kernel void test(global int *pairs, global uchar *triples, global int *reversed, global long *wide)
{
    int i = get_global_id(0);
    pairs[2 * i] = i;
    triples[3 * i] = i;
    reversed[89 - i] = i;
    wide[4 * i + 3] = -i;
    if (i % 3)
        wide[4 * i + 1] = i;
}
