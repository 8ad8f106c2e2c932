// An operation to a kernel, in the form that array libraries generate: each array is a buffer and
// an offset, and a few groups stride through all of it.
#define ARRAY(name) __global float *name##_base, long name##_offset
#define AT(name) ((__global float *)((__global char *)name##_base + name##_offset))[i]
#define FOR_EACH_ELEMENT                                                                           \
    int step = get_global_size(0), first = get_local_size(0) * get_group_id(0);                    \
    for (long i = first + (int)get_local_id(0); i < n; i += step)

__kernel void scale(ARRAY(z), float a, ARRAY(x), float b, long n)
{
    FOR_EACH_ELEMENT AT(z) = a * AT(x) + b;
}

__kernel void add(ARRAY(z), float a, ARRAY(x), float b, ARRAY(y), long n)
{
    FOR_EACH_ELEMENT AT(z) = a * AT(x) + b * AT(y);
}

__kernel void multiply(ARRAY(z), ARRAY(x), ARRAY(y), long n)
{
    FOR_EACH_ELEMENT AT(z) = AT(x) * AT(y);
}

__kernel void root(ARRAY(z), ARRAY(x), long n)
{
    FOR_EACH_ELEMENT AT(z) = sqrt(AT(x));
}
