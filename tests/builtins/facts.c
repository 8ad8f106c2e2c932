// Built-ins checked by statements in OpenCL C whose values follow from the specification.
#include "tests/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>

#define GROUP_SIZE 37
#define GROUPS 3

// Every work-item checks each fact. `zero` and `one` are not known to the compiler.
static void check_facts(const char *options, const char *preparation, const char *const *facts)
{
    char *source = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&source, &size);
    (void)fprintf(stream,
                  "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                  "kernel void run(global int *held, global int *memory) {\n"
                  "int id = get_local_id(0), size = get_local_size(0), zero = memory[1023 - id];\n"
                  "float one = zero + 1;\n%s\n",
                  preparation);
    size_t count = 0;
    for (; facts[count]; count++)
        (void)fprintf(stream, "if (%s) atomic_inc(held + %zu);\n", facts[count], count);
    (void)fputs("}\n", stream);
    (void)fclose(stream);

    cl_kernel kernel = harness_kernel(source, "run", options);
    cl_int held[64] = {0};
    cl_mem buffers[] = {harness_buffer(sizeof held, NULL), harness_buffer(4096, NULL)};
    SET_ARGUMENT(kernel, 0, buffers[0]);
    SET_ARGUMENT(kernel, 1, buffers[1]);
    harness_run(kernel, GROUP_SIZE * GROUPS, GROUP_SIZE);
    harness_read(buffers[0], sizeof held, held);
    for (size_t i = 0; i < count; i++)
        CHECK_THAT(held[i] == GROUP_SIZE * GROUPS, "%s holds for %d work-items", facts[i], held[i]);
    CHECK_CL(clReleaseMemObject(buffers[0]));
    CHECK_CL(clReleaseMemObject(buffers[1]));
    CHECK_CL(clReleaseKernel(kernel));
    free(source);
}

#define FACTS_WITH(options, preparation, ...)                                                      \
    check_facts("-cl-std=CL3.0 " options, preparation, (const char *const[]){__VA_ARGS__, NULL})
#define FACTS(...) FACTS_WITH("", __VA_ARGS__)

TEST(dimensions_past_the_last_have_defaults)
{
    FACTS("", "get_global_size(zero) == 111", "get_global_size(zero + 3) == 1",
          "get_global_id(7) == 0", "get_num_groups(zero + 9) == 1", "get_global_offset(3) == 0",
          "get_work_dim() == 1", "get_global_linear_id() == get_group_id(zero) * size + id");
}

TEST(truth_is_one_in_a_scalar_and_all_ones_in_a_vector)
{
    FACTS("float nan = NAN * one;", "isnan(nan) == 1",
          "all(isnan((float2)(nan, one)) == (int2)(-1, 0))",
          "all(signbit((double2)(-0.0 * one, 1)) == (long2)(-1, 0))",
          "all(isnormal((half2)(0x1p-15f * one, 1)) == (short2)(0, -1))",
          "select(1, 2, zero + 1) == 2",
          "all(select((int2)1, (int2)2, (int2)(1, zero - 1)) == (int2)(1, 2))",
          "any((char3)(0, 1, zero - 1)) == 1", "all((char3)(-1, zero + 1, -1)) == 0");
}

TEST(extremes_ignore_a_nan)
{
    FACTS("float nan = NAN * one;", "fmin(nan, one) == 1", "fmin(one, nan) == 1",
          "fmax(0.0f, nan) == 0", "fmax(nan, 0.0f) == 0", "clamp(nan, one, 2.0f) == 1",
          "maxmag(nan, -one) == -1", "all(fmax((float2)(nan, 5), one) == (float2)(1, 5))",
          "sign(nan) == 0");
}

// In float, each of these lands exactly between two halves.
TEST(half_fma_sees_past_a_tie)
{
    FACTS("half unit = one, sum = 0;"
          "for (int i = 0; i < size - 36; i++) sum = fma(3 * unit, 0x2abp-11h, sum + 0x1p-24h);",
          "sum == 0x1.004p0h", "fma(3 * unit, 0x2abp-11h, -0x1p-24h) == 1",
          "fma(0x1e1p-21h * unit, 0x221p-22h, 0x1p-15h) == 0x1.008p-15h");
}

TEST(relaxed_division_keeps_its_bound_near_the_least_normal)
{
    FACTS_WITH("-cl-fast-relaxed-math",
               "float small = as_float(as_int(0x1.f7512ep-62f) + zero), large = "
               "as_float(as_int(0x1.d5bd5ap55f) - zero), huge = as_float(0x7387a000 + zero);",
               "abs_diff(as_int(small / large), as_int(0x1.124c94p-117f)) <= 2",
               "abs_diff(as_int(1 / huge), as_int(0x1.e336fap-105f)) <= 2");
}

TEST(familiar_values_are_exact)
{
    FACTS("float none = zero;", "exp(none) == 1", "cos(none) == 1", "log(one) == 0",
          "log2(1024 * one) == 10", "exp2(10 * one) == 1024", "pow(2 * one, 10.0f) == 1024",
          "rsqrt(4 * one) == 0.5f", "cbrt(27 * one) == 3", "tanh(50 * one) == 1",
          "erf(9 * one) == 1", "tgamma(6.0 * one) == 120", "atanpi(INFINITY * one) == 0.5f",
          "atan2pi(INFINITY * one, -INFINITY) == 0.75f", "nextafter(none, -one) == -0x1p-149f",
          "nextafter((half)one, 2.0h) == 1 + 0x1p-10h", "ilogb(0x1p-140f * one) == -140",
          "exp2(-149.75f * one) == 0x1p-149f", "exp2(-150.75f * one) == 0", "exp(-1e9f * one) == 0",
          "exp2(-1074.75 * one) == 0x1p-1074", "pow(one / 2, 1076.0f) == 0",
          "native_exp(none) == 1", "native_cos(none) == 1");
}

TEST(second_results_reach_every_address_space)
{
    FACTS("local float2 shared[37]; float2 own; int3 signs; float2 value = (float2)(2.25f, -0.75f) "
          "* one;"
          "global float2 *wide = (global float2 *)memory + get_global_id(0);",
          "all(fract(value, &own) == 0.25f) && all(own == (float2)(2, -1))",
          "(modf(value, shared + id), all(shared[id] == (float2)(2, 0)))",
          "(modf(value, wide), all(*wide == (float2)(2, 0)))",
          "(lgamma_r((float3)(value, -1.5f), &signs), all(signs == (int3)(1, -1, 1)))");
}

TEST(every_width_gives_the_scalar_result)
{
    FACTS("float16 angles = (float16)((float8)id, (float4)1e30f, (float4)(-one, 0, 2, 3));",
          "sin(angles).s0 == sin((float)id)", "sin(angles).s9 == sin(1e30f * one)",
          "pow(angles.hi, angles.lo).s7 == pow(3 * one, (float)id)",
          "ldexp(angles, id).sc == ldexp(-one, id)",
          "cos(convert_half16(angles)).s3 == cos((half)id)");
}

TEST(lengths_survive_overflow_and_underflow)
{
    FACTS("float2 side = (float2)(3, 4) * one;", "length(side) == 5",
          "length(side * 0x1p100f) == 0x5p100f", "length(side * 0x1p-140f) == 0x5p-140f",
          "length(convert_double2(side) * 0x1p900) == 0x5p900",
          "distance(normalize(side * 0x1p120f), side / 5) < 1e-6f", "all(normalize(side * 0) == 0)",
          "normalize((float2)(0x1p70f, 0x1.0002p-50f) * one).y == 0x1.0002p-120f",
          "all(normalize((float2)(-INFINITY, one)) == (float2)(-1, 0))",
          "all(cross((float3)(one, 0, 0), (float3)(0, 1, 0)) == (float3)(0, 0, 1))",
          "dot((char4)(-1, 2, 3, zero), (uchar4)(200, 1, 1, 9)) == -195",
          "dot_acc_sat_4x8packed_uu_uint(zero + 0x0202, 0x0303, UINT_MAX - 5) == UINT_MAX");
}

TEST(shuffles_use_the_low_bits_of_the_mask)
{
    FACTS("int4 low = (int4)(0, 10, 20, 30) + zero;",
          "shuffle(low, (uint2)(id, 0)).x == id % 4 * 10",
          "shuffle2(low, low + 40, (uint8)id).s7 == id % 8 * 10");
}

TEST(vectors_of_three_touch_three_elements)
{
    FACTS("short own[8] = {0}; vstore3((short3)(1, 2, 3), zero + 1, own);"
          "ushort bits[8] = {0}; half *halves = (half *)bits;"
          "vstorea_half3_rtp((float3)(1, 1.0001f, -1.0001f) * one, zero + 1, halves);",
          "all(vload8(0, own) == (short8)(0, 0, 0, 1, 2, 3, 0, 0))",
          "all(vload8(0, bits) == (ushort8)(0, 0, 0, 0, 0x3c00, 0x3c01, 0xbc00, 0))",
          "all(vload_half3(1, halves) == (float3)(0, 1, 1 + 0x1p-10f))",
          "vloada_half3(1, halves).z == -1");
}

TEST(copies_take_strides_and_event_lists)
{
    FACTS("local int source[100], back[50]; global int *own = memory + get_group_id(0) * 300;"
          "for (int i = id; i < 100; i += size) source[i] = i + 1;"
          "barrier(CLK_LOCAL_MEM_FENCE); event_t events[2];"
          "events[1] = async_work_group_strided_copy((global int2 *)own, (local int2 *)source, 50, "
          "3, 0);"
          "wait_group_events(1, events + 1); barrier(CLK_GLOBAL_MEM_FENCE);"
          "events[0] = async_work_group_copy(back, own, 50, 0); wait_group_events(1, events);",
          "own[6 * id + 1] == 2 * id + 2", "own[6 * id + 2] == 0",
          "back[id + 13] == ((id + 13) % 6 < 2 ? (id + 13) / 6 * 2 + (id + 13) % 6 + 1 : 0)");
}

TEST(collectives_follow_the_local_id)
{
    FACTS("", "work_group_reduce_add(id) == 666", "work_group_scan_inclusive_add(one) == id + 1",
          "work_group_scan_exclusive_add((long)id) == id * (id - 1) / 2",
          "work_group_scan_exclusive_min(-id) == (id ? 1 - id : INT_MAX)",
          "work_group_reduce_max((double)id) == 36", "work_group_broadcast(id * 2, 5) == 10",
          "work_group_any(id == 36)", "!work_group_all(id)");
}

TEST(atomics_keep_sign_and_width)
{
    FACTS("local int least; local uint most; local long sum; local atomic_int turn; local "
          "atomic_float real;"
          "if (id == 0) { least = most = sum = 0; atomic_init(&turn, 0); atomic_init(&real, 0); }"
          "barrier(CLK_LOCAL_MEM_FENCE);"
          "atomic_min(&least, 5 - id); atomic_max(&most, 5u - id); atom_add(&sum, 1L << 33);"
          "atomic_fetch_add_explicit(&real, 0.5f, memory_order_relaxed);"
          "global int *seen = memory + get_global_id(0);"
          "while (!atomic_compare_exchange_weak(&turn, seen, *seen + 1)) {}"
          "barrier(CLK_LOCAL_MEM_FENCE);",
          "least == -31", "most == UINT_MAX", "sum == 37L << 33", "atomic_load(&turn) == 37",
          "atomic_load(&real) == 18.5f", "work_group_reduce_add(*seen) == 666");
}

TEST(generic_pointers_know_their_space)
{
    FACTS("local int shared[2]; int own[2]; int *choices[] = {memory, shared, own};"
          "int *chosen = choices[id % 3] + 1; own[0] = 0;",
          "(to_global(chosen) != 0) == (id % 3 == 0)", "(to_local(chosen) != 0) == (id % 3 == 1)",
          "(to_private(chosen) != 0) == (id % 3 == 2)",
          "(get_fence(chosen) == CLK_LOCAL_MEM_FENCE) == (id % 3 == 1)");
}

TEST(a_program_may_define_a_built_in_name_of_its_own)
{
    cl_kernel kernel =
        harness_kernel("float __attribute__((overloadable)) expm1(float x) { return 7; }\n"
                       "kernel void run(global float *io) { io[1] = erf(io[0]) + expm1(io[0]); }",
                       "run", NULL);
    float values[2] = {0};
    cl_mem buffer = harness_buffer(sizeof values, values);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, 1, 1);
    harness_read(buffer, sizeof values, values);
    CHECK(values[1] == 7);
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_CL(clReleaseKernel(kernel));
}
