kernel void test(global uint *in)
{
    printf("%u %s %.1f %v2hlu\n", *in, "text", *in / 2.0f, (uint2)(*in, *in + 1));
}
