// The quotient is any value, but the kernel must survive and still see what the divisor was.
//! arguments: zeros(192) ints(64, -1, 2) int(0) int(-2147483648)
//! launch: global(64) local(64)
#ifdef __OPENCL_VERSION__
#define DIVIDE(top, operator, bottom) ((top) operator (bottom))
#else
#define DIVIDE(top, operator, bottom) ((bottom) == 0 ? 0 : (int)((long)(top) operator (bottom)))
#endif

kernel void test(global volatile int *out, global const int *divisors, int zero, int lowest)
{
    int i = get_global_id(0), divisor = divisors[i];
    out[i] = DIVIDE(lowest, /, divisor);
    out[i] = divisor == 0 ? 100 : divisor == -1 ? 200 : out[i];
    out[64 + i] = DIVIDE(lowest, %, divisor);
    out[64 + i] = divisor == 0 ? 300 : divisor == -1 ? 400 : out[64 + i];
    out[128 + i] = DIVIDE(i, /, zero);
    out[128 + i] = zero == 0 ? 500 : 600;
}
