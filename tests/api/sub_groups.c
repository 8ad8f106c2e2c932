// Sub-groups against a plain model, for each size, shape of group and way of compiling.
#include "tests/harness/harness.h"

#include <CL/cl_ext.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ITEMS = 1024, MAX_SIZE = 64 };

// What one work-item can know of its sub-group. Work-items that share a parity take part together.
struct view {
    int lane, size, count; // `count` is less than `size` in a partial sub-group
    int id, groups;
    int values[MAX_SIZE];
    cl_ulong active;
};

static int fold(const struct view *view, int first, int end, int total, int (*combine)(int, int))
{
    for (int i = first; i < end && i < view->count; i++)
        if (view->active >> i & 1)
            total = combine(total, view->values[i]);
    return total;
}

static int add(int left, int right)
{
    return left + right;
}

static int lesser(int left, int right)
{
    return left < right ? left : right;
}

static int unsigned_greater(int left, int right)
{
    return (unsigned)left > (unsigned)right ? left : right;
}

static int multiply(int left, int right)
{
    return (int)((unsigned)left * (unsigned)right);
}

static cl_ulong positives(const struct view *view)
{
    cl_ulong bits = 0;
    for (int i = 0; i < view->count; i++)
        bits |= (cl_ulong)(view->values[i] > 0) << i;
    return bits & view->active;
}

// Each is an expression of OpenCL C, and the same in plain C. All work-items run the first list.
#define TOGETHER(X)                                                                                \
    X("lane + 100 * get_sub_group_id()", lane + 100 * view->id)                                    \
    X("get_sub_group_size() + 100 * size", view->count + 100 * size)                               \
    X("get_num_sub_groups()", view->groups)                                                        \
    X("sub_group_reduce_add(x)", fold(view, 0, size, 0, add))                                      \
    X("sub_group_reduce_min((double)x)", fold(view, 0, size, INT_MAX, lesser))                     \
    X("sub_group_scan_inclusive_add((float)x)", fold(view, 0, lane + 1, 0, add))                   \
    X("sub_group_scan_exclusive_min(x)", fold(view, 0, lane, INT_MAX, lesser))                     \
    X("sub_group_broadcast((char3)(0, 0, x), 0).z", view->values[0])                               \
    X("sub_group_shuffle((long)x, get_sub_group_size() - 1 - lane)",                               \
      view->values[view->count - 1 - lane])                                                        \
    X("select(0, sub_group_shuffle_up(x, 2), lane >= 2)", lane >= 2 ? view->values[lane - 2] : 0)  \
    X("select(0, sub_group_rotate(x, -1), whole)",                                                 \
      whole ? view->values[(lane + size - 1) % size] : 0)                                          \
    X("select(0, sub_group_clustered_rotate(x, 1, 2), whole && size > 1)",                         \
      whole &&size > 1 ? view->values[lane ^ 1] : 0)                                               \
    X("select(0, intel_sub_group_shuffle_down(x, -x, 3), whole)",                                  \
      whole ? view->values[(lane + 3) % size] * (lane + 3 < size ? 1 : -1) : 0)                    \
    X("sub_group_any(x > 45) + 2 * sub_group_all(x > -45)",                                        \
      (fold(view, 0, size, INT_MIN, greater) > 45) + 2 * (fold(view, 0, size, 0, lesser) > -45))   \
    X("intel_sub_group_scan_inclusive_min((char)x)", fold(view, 0, lane + 1, INT_MAX, lesser))     \
    X("intel_sub_group_shuffle((short4)(x), 0).w", view->values[0])                                \
    X("through_memory(x, shared + get_sub_group_id())",                                            \
      view->values[view->count - 1] + view->values[0])

#define APART(X)                                                                                   \
    X("sub_group_ballot(x > 0).x", positives(view))                                                \
    X("sub_group_ballot_exclusive_scan(sub_group_ballot(x > 0))",                                  \
      __builtin_popcountl(positives(view) & ((1UL << lane) - 1)))                                  \
    X("sub_group_ballot(x > 0).y", positives(view) >> 32)                                          \
    X("sub_group_ballot_find_msb(sub_group_ballot(1))", 63 - __builtin_clzl(view->active))         \
    X("sub_group_elect()", lane == __builtin_ctzl(view->active))                                   \
    X("sub_group_broadcast_first(x)", view->values[__builtin_ctzl(view->active)])                  \
    X("sub_group_non_uniform_all_equal(x & 1)", 1)                                                 \
    X("sub_group_non_uniform_reduce_max((uint)x)", fold(view, 0, size, 0, unsigned_greater))       \
    X("sub_group_non_uniform_scan_exclusive_mul((uint)x)", fold(view, 0, lane, 1, multiply))       \
    X("sub_group_clustered_reduce_add((short)x, 4)",                                               \
      fold(view, lane & -4, (lane & -4) + 4, 0, add))                                              \
    X("sub_group_non_uniform_reduce_logical_xor(x > 0)", __builtin_parityl(positives(view)))

#define AS_STATEMENT(source, model) "*out = " source "; out += stride;\n"
#define AS_TEXT(source, model) source,
#define AS_MODEL(source, model) *expected++ = (int)(model);

static const char *const operations[] = {TOGETHER(AS_TEXT) APART(AS_TEXT)};

static const char source[] =
    "int through_memory(int x, local int *slot) {\n"
    "  if (get_sub_group_local_id() == 0) *slot = x;\n"
    "  sub_group_barrier(CLK_LOCAL_MEM_FENCE); int first = *slot;\n"
    "  sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  if (get_sub_group_local_id() == get_sub_group_size() - 1) *slot = x;\n"
    "  sub_group_barrier(CLK_LOCAL_MEM_FENCE); return first + *slot; }\n"
    "ATTRIBUTE kernel void all(global const int *in, global int *out, int stride, local int "
    "*shared) {\n"
    "int x = in[get_global_linear_id()], lane = get_sub_group_local_id();\n"
    "int size = get_max_sub_group_size(), whole = get_sub_group_size() == size;\n"
    "out += get_global_linear_id();\n" TOGETHER(AS_STATEMENT) //
    "barrier(CLK_LOCAL_MEM_FENCE);\n"
    "if (x & 1) {\n" APART(AS_STATEMENT) "} else {\n" APART(AS_STATEMENT) "} }\n";

static int greater(int left, int right)
{
    return left > right ? left : right;
}

static void model(struct view *view, int *expected)
{
    int lane = view->lane, size = view->size;
    bool whole = view->count == size;
    view->active = CL_ULONG_MAX;
    TOGETHER(AS_MODEL)
    view->active = 0;
    for (int i = 0; i < view->count; i++)
        view->active |= (cl_ulong) !((view->values[i] ^ view->values[lane]) & 1) << i;
    APART(AS_MODEL)
}

struct range {
    size_t global[2], local[2];
};

static struct view view_of(const struct range *range, int size, const int *in, size_t item)
{
    size_t at[] = {item % range->global[0], item / range->global[0]}, origin[2], extent[2];
    for (int d = 0; d < 2; d++) {
        origin[d] = at[d] - at[d] % range->local[d];
        size_t left = range->global[d] - origin[d];
        extent[d] = left < range->local[d] ? left : range->local[d];
    }
    int linear = (int)((at[1] - origin[1]) * extent[0] + at[0] - origin[0]);
    int total = (int)(extent[0] * extent[1]), first = linear - linear % size;
    struct view view = {.lane = linear % size,
                        .size = size,
                        .count = lesser(size, total - first),
                        .id = linear / size,
                        .groups = (total + size - 1) / size};
    for (int i = 0; i < view.count; i++)
        view.values[i] = in[(origin[1] + (first + i) / extent[0]) * range->global[0] + origin[0] +
                            (first + i) % extent[0]];
    return view;
}

static size_t query(cl_kernel kernel, cl_kernel_sub_group_info name, size_t size, const void *input)
{
    size_t answer = 0;
    CHECK_CL(
        clGetKernelSubGroupInfo(kernel, NULL, name, size, input, sizeof answer, &answer, NULL));
    return answer;
}

static void compare(const char *options, struct range range)
{
    char all_options[256];
    (void)snprintf(all_options, sizeof all_options, "-cl-std=CL3.0 -DATTRIBUTE= -w %s", options);
    cl_kernel kernel = harness_kernel(source, "all", all_options);
    static int in[MAX_ITEMS], out[COUNT_OF(operations)][MAX_ITEMS];
    for (int i = 0; i < MAX_ITEMS; i++)
        in[i] = i * i % 101 - 50;
    cl_mem input = harness_buffer(sizeof in, in), output = harness_buffer(sizeof out, NULL);
    cl_int stride = MAX_ITEMS;
    SET_ARGUMENT(kernel, 0, input);
    SET_ARGUMENT(kernel, 1, output);
    SET_ARGUMENT(kernel, 2, stride);
    harness_set_argument(kernel, 3, sizeof in, NULL);
    CHECK_CL(clEnqueueNDRangeKernel(harness_queue(), kernel, 2, NULL, range.global, range.local, 0,
                                    NULL, NULL));
    harness_read(output, sizeof out, out);
    int size = (int)query(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof range.local,
                          range.local);
    bool agrees = true;
    for (size_t item = 0; agrees && item < range.global[0] * range.global[1]; item++) {
        struct view view = view_of(&range, size, in, item);
        int expected[COUNT_OF(operations)];
        model(&view, expected);
        for (size_t i = 0; i < COUNT_OF(operations); i++)
            agrees &= CHECK_THAT(out[i][item] == expected[i], "%s: %s is %d, not %d, in item %zu",
                                 options, operations[i], out[i][item], expected[i], item);
    }
    CHECK_CL(clReleaseMemObject(input));
    CHECK_CL(clReleaseMemObject(output));
    CHECK_CL(clReleaseKernel(kernel));
}

#define SIZE(size) "-DATTRIBUTE=__attribute__((intel_reqd_sub_group_size(" #size ")))"

static const struct range whole_rows = {{128, 4}, {64, 2}}, one_row = {{74, 2}, {37, 1}},
                          across_rows = {{10, 14}, {5, 7}}, uneven = {{45, 7}, {32, 3}};

TEST(every_shape_of_group)
{
    compare("", whole_rows);
    compare("", one_row);
    compare("", across_rows);
    compare("", uneven);
}

TEST(every_size)
{
    compare(SIZE(1), one_row);
    compare(SIZE(2), uneven);
    compare(SIZE(4), across_rows);
    compare(SIZE(16), whole_rows);
    compare(SIZE(32), one_row);
    compare(SIZE(64), whole_rows);
    compare(SIZE(64), uneven);
}

TEST(every_way_of_compiling)
{
    compare("-weft-width=1", one_row);
    compare("-weft-width=32", whole_rows);
    compare("-cl-opt-disable", uneven);
    compare("-g", one_row);
    compare("-weft-bounds=fail", across_rows);
    compare("-weft-bounds=drop", whole_rows);
}

TEST(kernel_queries)
{
    cl_kernel kernel = harness_kernel(source, "all", "-cl-std=CL3.0 " SIZE(16));
    size_t local[] = {5, 7, 1}, count = 3, found[2];
    CHECK_EQUAL(query(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof local, local), 16);
    CHECK_EQUAL(query(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof local, local), 3);
    CHECK_EQUAL(query(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, NULL), 16);
    CHECK_EQUAL(query(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL), 256);
    CHECK_CL(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
                                     sizeof count, &count, sizeof found, found, NULL));
    CHECK(found[0] == 48 && found[1] == 1);
    count = 257;
    CHECK_EQUAL(query(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof count, &count), 0);
    CHECK_CODE(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 3,
                                       local, sizeof count, &count, NULL),
               CL_INVALID_VALUE);
    CHECK_CL(clReleaseKernel(kernel));
}

TEST(an_unknown_size_fails_the_build)
{
    const char *text = source;
    cl_program program = clCreateProgramWithSource(harness_context(), 1, &text, NULL, NULL);
    CHECK_CODE(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0 " SIZE(12), NULL, NULL),
               CL_BUILD_PROGRAM_FAILURE);
    char *log = harness_build_log(program);
    CHECK_CONTAINS(log, "requires sub-groups of 12");
    free(log);
    CHECK_CL(clReleaseProgram(program));
}

// In OpenCL C 1.2, where only Intel's extension offers sub-groups.
TEST(blocks_of_buffers_and_images)
{
    enum { LANES = 8, WIDTH = 12, HEIGHT = 2 };
    cl_kernel kernel = harness_kernel(
        "__attribute__((intel_reqd_sub_group_size(8)))\n"
        "kernel void blocks(global uint *words, read_only image2d_t from, write_only image2d_t to) "
        "{\n"
        "  intel_sub_group_block_write2(to, (int2)(24, 0), intel_sub_group_block_read2(words));\n"
        "  intel_sub_group_block_write4(words, intel_sub_group_block_read4(from, (int2)(24, "
        "-1)));\n"
        "}",
        "blocks", NULL);
    cl_uint words[4 * LANES], pixels[HEIGHT][WIDTH];
    for (cl_uint i = 0; i < COUNT_OF(words); i++)
        words[i] = 1000 + i;
    for (cl_uint i = 0; i < WIDTH * HEIGHT; i++)
        pixels[i / WIDTH][i % WIDTH] = i;
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
    cl_mem memory[3] = {harness_buffer(sizeof words, words)};
    for (cl_uint i = 0; i < 3; i++) {
        if (i)
            memory[i] = clCreateImage(harness_context(), CL_MEM_COPY_HOST_PTR, &format, &shape,
                                      pixels, NULL);
        SET_ARGUMENT(kernel, i, memory[i]);
    }
    harness_run(kernel, LANES, LANES);
    harness_read(memory[0], sizeof words, words);
    CHECK_CL(clEnqueueReadImage(harness_queue(), memory[2], CL_TRUE, (size_t[]){0, 0, 0},
                                (size_t[]){WIDTH, HEIGHT, 1}, 0, 0, pixels, 0, NULL, NULL));
    for (int i = 0; i < 4 * LANES; i++)
        CHECK_EQUAL(words[i], (i >= 2 * LANES) * WIDTH + lesser(6 + i % LANES, WIDTH - 1));
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            CHECK_EQUAL(pixels[y][x], x < 6 ? y * WIDTH + x : 1000 + y * LANES + x - 6);
    for (int i = 0; i < 3; i++)
        CHECK_CL(clReleaseMemObject(memory[i]));
    CHECK_CL(clReleaseKernel(kernel));
}

// Components of 16 bits, with an index that the compiler cannot tell is the same in every lane.
TEST(broadcast_of_short_vectors)
{
    enum { COUNT = 200, FROM = 3 };
    cl_kernel kernel =
        harness_kernel("__attribute__((intel_reqd_sub_group_size(16)))\n"
                       "kernel void spread(global ushort3 *data, global int4 *from) {\n"
                       "  int i = get_global_id(0);\n"
                       "  data[i] = sub_group_broadcast(data[i], from[i].z);\n"
                       "}",
                       "spread", "-cl-std=CL3.0");
    cl_ushort3 data[COUNT];
    cl_int4 from[COUNT];
    for (int i = 0; i < COUNT; i++) {
        data[i] = (cl_ushort3){{i, 1000 + i, 2000 + i}};
        from[i] = (cl_int4){{0, 0, FROM}};
    }
    cl_mem buffers[] = {harness_buffer(sizeof data, data), harness_buffer(sizeof from, from)};
    SET_ARGUMENT(kernel, 0, buffers[0]);
    SET_ARGUMENT(kernel, 1, buffers[1]);
    harness_run(kernel, COUNT, COUNT);
    harness_read(buffers[0], sizeof data, data);
    for (int i = 0; i < 3 * COUNT; i++)
        CHECK_EQUAL(data[i / 3].s[i % 3], 1000 * (i % 3) + i / 3 / 16 * 16 + FROM);
    CHECK_CL(clReleaseMemObject(buffers[0]));
    CHECK_CL(clReleaseMemObject(buffers[1]));
    CHECK_CL(clReleaseKernel(kernel));
}

TEST(blocks_of_other_widths)
{
    enum { LANES = 8, BYTES = 16 * LANES };
    static const char text[] =
        "__attribute__((intel_reqd_sub_group_size(8)))\n"
        "kernel void blocks(global uchar *bytes, read_only image2d_t from) {\n"
        "  uchar16 narrow = intel_sub_group_block_read_uc16(bytes);\n"
        "  ushort2 pixels = intel_sub_group_block_read_us2(from, (int2)(4, 0));\n"
        "  intel_sub_group_block_write_ul2((global ulong *)bytes, (ulong2)(narrow.sf, "
        "as_uint(pixels)));\n"
        "}";
    cl_kernel kernel = harness_kernel(text, "blocks", NULL);
    cl_uchar bytes[BYTES];
    for (int i = 0; i < BYTES; i++)
        bytes[i] = i;
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 2};
    cl_mem buffer = harness_buffer(BYTES, bytes);
    cl_mem image = clCreateImage(harness_context(), CL_MEM_COPY_HOST_PTR,
                                 &(cl_image_format){CL_R, CL_UNORM_INT8}, &shape, bytes, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, image);
    harness_run(kernel, LANES, LANES);
    cl_ulong words[2][LANES];
    harness_read(buffer, BYTES, words);
    for (int lane = 0; lane < LANES; lane++) {
        CHECK_EQUAL(words[0][lane], 15 * LANES + lane);
        CHECK_EQUAL(words[1][lane], 0x45440504 + 0x02020202 * lane);
    }
    CHECK_CL(clReleaseMemObject(image));
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_CL(clReleaseKernel(kernel));
}

// Only SPIR-V has these, so the source declares them.
TEST(work_groups_multiply_and_combine_bits)
{
    enum { COUNT = 21 };
    static const char text[] = "#define BUILTIN __attribute__((overloadable, convergent))\n"
                               "BUILTIN float work_group_reduce_mul(float); BUILTIN int "
                               "work_group_scan_exclusive_xor(int);\n"
                               "BUILTIN long work_group_scan_inclusive_and(long); BUILTIN int "
                               "work_group_scan_exclusive_logical_and(int);\n"
                               "kernel void fold(global int4 *out) { int i = get_global_id(0);\n"
                               "  out[i] = (int4)(work_group_reduce_mul(i % 5 ? 1.0f : -2.0f), "
                               "work_group_scan_exclusive_xor(i),\n"
                               "    work_group_scan_inclusive_and(~(1L << i)), "
                               "work_group_scan_exclusive_logical_and(7 - i)); }";
    cl_kernel kernel = harness_kernel(text, "fold", "-cl-std=CL3.0");
    cl_int4 out[COUNT];
    cl_mem buffer = harness_buffer(sizeof out, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, COUNT, COUNT);
    harness_read(buffer, sizeof out, out);
    for (int i = 0, bits = 0; i < COUNT; bits ^= i++) {
        CHECK_EQUAL(out[i].s[0], -32);
        CHECK_EQUAL(out[i].s[1], bits);
        CHECK_EQUAL(out[i].s[2], -(2 << i));
        CHECK_EQUAL(out[i].s[3], i <= 7);
    }
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_CL(clReleaseKernel(kernel));
}
