// Hosts pass memory that is less aligned than the types that kernels read it as.
#include "tests/harness/harness.h"

#include <string.h>

enum { ITEMS = 64, WORDS = 32 * ITEMS };

// Each kernel leaves word i of its first half, plus `added`, in word i of the second.
static const char source[] =
    "#define ID get_global_id(0)\n"
    "typedef struct { int16 v; } wrapped;"
    "typedef struct __attribute__((aligned(64))) { int a[8], b, c, d, e, f, g, h, i; } fields;"
    "kernel void vectors(global int8 *p) { p[2 * ID + 128] = p[2 * ID] + 1;"
    "    p[2 * ID + 129] = p[2 * ID + 1] + 1; }"
    "kernel void copies(global wrapped *p) { p[ID + 64] = p[ID]; }"
    "kernel void large_copy(global void *p) { global struct { int16 v[64]; } *all = p;"
    "    if (!ID) all[1] = all[0]; }"
    "kernel void staged(global wrapped *p) { wrapped w = p[ID]; w.v += 1; p[ID + 64] = w; }"
    "kernel void neighbours(global fields *p) { global fields *in = p + ID, *out = in + 64;\n"
    "#define ADD(x) out->x = in->x + 1;\n"
    "    for (int i = 0; i < 8; i++) ADD(a[i])"
    "    ADD(b) ADD(c) ADD(d) ADD(e) ADD(f) ADD(g) ADD(h) ADD(i) }"
    "kernel void grouped(global int16 *p) { local int16 tile[64];"
    "    event_t done = async_work_group_copy(tile, p, 64, 0); wait_group_events(1, &done);"
    "    done = async_work_group_copy(p + 64, tile, 64, 0); wait_group_events(1, &done); }"
    "kernel void gathered(global ushort *p) { for (int i = 0; i < 32; i++) {"
    "    int j = (ID * ID + ID) / 2 % 64 * 32 + i, k = j ^ (p[j] == 0xffff);"
    "    p[2048 + j] = p[k]; } }";

static const struct {
    const char *name;
    int added;
} kernels[] = {{"vectors", 1},    {"copies", 0},  {"large_copy", 0}, {"staged", 1},
               {"neighbours", 1}, {"grouped", 0}, {"gathered", 0}};

static _Alignas(128) char storage[128 + WORDS * sizeof(int)];

static char *fill(size_t offset)
{
    for (int i = 0; i < WORDS; i++)
        memcpy(storage + offset + i * sizeof i, &(int){i < WORDS / 2 ? 3 * i : -1}, sizeof i);
    return storage + offset;
}

static void check_words(size_t offset, int added, const char *name)
{
    int words[WORDS], i = 0;
    memcpy(words, storage + offset, sizeof words);
    while (i < WORDS / 2 - 1 && words[WORDS / 2 + i] == 3 * i + added)
        i++;
    CHECK_THAT(words[WORDS / 2 + i] == 3 * i + added, "%s at offset %zu leaves %d in word %d", name,
               offset, words[WORDS / 2 + i], i);
}

static void check_kernel(cl_kernel kernel, size_t offset, int added, const char *name)
{
    cl_mem buffer = clCreateBuffer(harness_context(), CL_MEM_USE_HOST_PTR, WORDS * sizeof(int),
                                   fill(offset), NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, ITEMS, ITEMS);
    check_words(offset, added, name);
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, fill(offset)));
    harness_run(kernel, ITEMS, ITEMS);
    check_words(offset, added, name);
    clReleaseMemObject(buffer);
}

static void check_image(size_t offset)
{
    cl_kernel kernel = harness_kernel(
        "kernel void k(read_write image2d_t image) { for (int x = 0; x < 4; x++) write_imagei("
        "    image, (int2)(x, get_global_id(0) + 64),"
        "    read_imagei(image, (int2)(x, get_global_id(0))) + 1); }",
        "k", "-cl-std=CL3.0");
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 2 * ITEMS};
    cl_mem image =
        clCreateImage(harness_context(), CL_MEM_USE_HOST_PTR,
                      &(cl_image_format){CL_RGBA, CL_SIGNED_INT32}, &shape, fill(offset), NULL);
    SET_ARGUMENT(kernel, 0, image);
    harness_run(kernel, ITEMS, ITEMS);
    check_words(offset, 1, "an image");
    clReleaseMemObject(image);
    clReleaseKernel(kernel);
}

CHILD_TEST(runs_at_each_offset)
{
    // The aligned launch comes first, so that its variant is there for the others to refuse.
    static const size_t offsets[] = {0, 16, 4, 1};
    cl_program program = harness_program(source, NULL);
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        cl_kernel kernel = clCreateKernel(program, kernels[i].name, NULL);
        for (size_t j = 0; j < COUNT_OF(offsets); j++)
            check_kernel(kernel, offsets[j], kernels[i].added, kernels[i].name);
        clReleaseKernel(kernel);
    }
    clReleaseProgram(program);
    check_image(4);
}

TEST(no_access_needs_an_aligned_host_pointer)
{
    static const char *const modes[][3] = {
        {"WEFT_TIER=1"},
        {"WEFT_TIER=2"},
        {"WEFT_WIDTH=1", "WEFT_BOUNDS=off"},
        {"WEFT_WIDTH=16", "WEFT_BOUNDS=off"},
#ifdef __x86_64__
        {"WEFT_ISA=sse4.2", "WEFT_WIDTH=1"},
#endif
    };
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        harness_check_child("runs_at_each_offset", modes[i]);
}
