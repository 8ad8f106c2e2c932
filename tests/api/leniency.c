// What OpenCL C leaves undefined or open, and Weft gives one meaning in every variant.
#include "tests/harness/harness.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 100 };

// `n` is an argument, which the second tier knows. `m` is the same number, from memory.
struct sample {
    const char *body; // sets `r`
    cl_int n;
    cl_long expected;
};

static const struct sample samples[] = {
    {"r = (uint)(0.5f * n) + (uint)(0.5f * m);", -8, 0},
    {"r = (int)(1e9f * n) + (long)(int)(-1e9f * m);", 5, (cl_long)INT_MAX + INT_MIN},
    {"r = (uchar)(float)n + (char)(float)-m;", 300, 255 - 128},
    {"r = convert_ushort((double)n) + convert_short4((float4)m).z;", 70000, 65535 + 32767},
    {"r = 1 + (int)((float)n / n) + (long)((float)m / m);", 0, 1},
    {"r = (ulong)(1e30f * n) / 2 - (long)(1e30 * m);", 1, 0},
    {"r = (n + 1 > n) + 2 * (m * 2 / 2 == m) + 4 * (-(n + 1) < 0);", INT_MAX, 4},
    {"int s = m * n + 12345; r = s < 0 ? -s % 1000 : s % 1000;", 1103515245, 686},
    {"for (int i = n; i > 0 && r < 50; i++) r++;", INT_MAX - 2, 3},
    {"float f = n; *(uint *)&f ^= 1u << 31; r = f;", 6, -6},
    {"global float *f = (global float *)own; *own = 0; *f = n; r = *own;", 1, 0x3f800000},
    {"int unset; if (m > 9) unset = 1; r = 5 + unset;", 0, 5},
    {"int unset[4]; unset[n] = 2; r = unset[0] + unset[1] + unset[2] + unset[m ^ 1];", 2, 2},
    {"int large[500]; r = large[n] & 1 ? 8 : 8 + 0 * large[m];", 3, 8},
    {"int3 v = (int3)(m, n, 1); r = 3 + as_int4(v).w + (v.even + v.odd).y * (n - 2);", 2, 3},
    {"r = n / (m - 1) * 0 + (INT_MIN / -m == INT_MIN);", 1, 1},
};

static const struct sample flushed_samples[] = {
    {"r = as_int(as_float(m) * n);", 1, 0},
    {"r = as_int(as_float(m + 5) + (float)n);", 0, 0},
    {"r = as_float(n) > 0;", 7, 0},
    {"float x = as_float(n), y = m; r = as_int(x < y ? x : y);", 7, 0},
    {"r = as_int(fmin(as_float(n), 1.0f)) + as_int(ldexp(as_float(n), 40));", 7, 0},
    {"r = as_int((float)(1e30 * as_float(n)));", 7, 0},
    {"r = as_int(sqrt(as_float(n)));", 64, 0},
};

static const struct sample relaxed_samples[] = {
    {"float x = 1.0f / n; r = as_int(x) ? 3 : 4;", 0, 3},
    {"r = 2 + (as_int((float)n / m) & 0);", 0, 2},
};

static void check_sample(const struct sample *sample, const char *options)
{
    char *source;
    CHECK(asprintf(&source,
                   "kernel void test(global long *out, global const int *in, int n) {"
                   "    global long *own = out + get_global_id(0);"
                   "    int m = in[get_global_id(0)];"
                   "    long r = 0; %s *own = r; }",
                   sample->body) > 0);
    cl_int in[ITEMS];
    cl_long out[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        in[i] = sample->n;
        out[i] = -77;
    }
    cl_kernel kernel = harness_kernel(source, "test", options);
    cl_mem buffers[] = {harness_buffer(sizeof out, out), harness_buffer(sizeof in, in)};
    SET_ARGUMENT(kernel, 0, buffers[0]);
    SET_ARGUMENT(kernel, 1, buffers[1]);
    SET_ARGUMENT(kernel, 2, sample->n);
    harness_run(kernel, ITEMS, 0);
    harness_read(buffers[0], sizeof out, out);
    for (int i = 0; i < ITEMS; i++)
        if (!CHECK_THAT(out[i] == sample->expected, "`%s` gives %ld in work-item %d", sample->body,
                        (long)out[i], i))
            break;
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
    free(source);
}

// Each writes `i + 1` to word `i`, through the vector `v` that holds it, as component `c`.
static const char *const component_writes[] = {
    "(*v)[c] = i + 1;",
    "(*v)[c] += i + 1;",
    "(*(volatile global int4 *)v)[c] = i + 1;",
    "switch (c) { case 0: v->x = i + 1; break; case 1: v->y = i + 1; break;"
    "             case 2: v->z = i + 1; break; default: v->w = i + 1; }",
    "if (c == 0) v->zx = (int2)(i + 3, i + 1); else if (c == 1) v->odd = (int2)(i + 1, i + 3);",
    "if (c < 3) (*(global int3 *)v)[c] = i + 1; else v->w = i + 1;",
    "(*(global uchar16 *)v)[4 * c] = i + 1;",
    "local int4 shared[25]; local int4 *mine = shared + get_local_id(0) / 4;"
    "(*mine)[c] = i + 1; barrier(CLK_LOCAL_MEM_FENCE); if (!c) *v = *mine;",
    // The other components are stored too, since they have moved or are out of date.
    "if (!c) { *v = (int4)(i + 2, i + 1, i + 3, i + 4); v->xy = v->yx; }",
    "if (!c) { *v = (int4)(0, i + 2, i + 3, i + 4); int4 old = *v; v->y = 0; old.x = i + 1;"
    "          *v = old; }",
};

static void check_component_write(const char *body)
{
    char *source;
    CHECK(asprintf(&source,
                   "kernel void test(global int4 *out) {"
                   "    int i = get_global_id(0), c = i %% 4; global int4 *v = out + i / 4; %s }",
                   body) > 0);
    cl_int out[ITEMS] = {0};
    cl_kernel kernel = harness_kernel(source, "test", NULL);
    cl_mem buffer = harness_buffer(sizeof out, out);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, ITEMS, ITEMS);
    harness_read(buffer, sizeof out, out);
    for (int i = 0; i < ITEMS; i++)
        if (!CHECK_THAT(out[i] == i + 1, "`%s` leaves %d in word %d", body, out[i], i))
            break;
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    free(source);
}

CHILD_TEST(samples)
{
    for (size_t i = 0; i < COUNT_OF(component_writes); i++)
        check_component_write(component_writes[i]);
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        check_sample(&samples[i], "-w");
    for (size_t i = 0; i < COUNT_OF(flushed_samples); i++)
        check_sample(&flushed_samples[i], "-cl-denorms-are-zero");
    for (size_t i = 0; i < COUNT_OF(relaxed_samples); i++)
        check_sample(&relaxed_samples[i], "-cl-fast-relaxed-math");
}

TEST(first_tier)
{
    harness_check_child("samples", (const char *[]){"WEFT_TIER=1", "WEFT_WIDTH=8", NULL});
}

TEST(second_tier)
{
    harness_check_child("samples", (const char *[]){"WEFT_TIER=2", NULL});
}

TEST(one_at_a_time)
{
    harness_check_child("samples", (const char *[]){"WEFT_TIER=2", "WEFT_WIDTH=1", NULL});
}
