// WEFT_CHECK on races between commands. Each scene is played in a process of its own.
#include "tests/harness/harness.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RACE "race between commands"

enum { COUNT = 1 << 16, BYTES = COUNT * sizeof(cl_int) };

// Each takes a buffer, two integers and a buffer of zeros that is its own.
static const char source[] =
    "#define K(name) kernel void name(global int *a, int p, int q, global int *own)\n"
    "#define ID get_global_id(0)\n"
    "K(put) { a[ID * p + q] = 1; }\n"
    "K(get) { own[ID] = a[ID * p + q]; }\n"
    "K(walk) { for (int i = ID; i < p; i += get_global_size(0)) a[2 * i + q] = 1; }\n"
    "K(repeat) { int i = 0; do a[ID * 8 + q + i] = 1; while (++i < p); }\n"
    "K(tile) { a[(ID / 16 + p) * 256 + ID % 16 + q] = 1; }\n"
    "K(members) { a[ID * 3 + p] = 1; if (!p) { a[ID * 3] = 1; a[ID * 3 + 2] = 1; } }\n"
    "K(scatter) { a[own[ID] + ID + q] = 1; }\n"
    "K(pick) { if (as_float(own[ID]) == q) a[ID] = 1; }\n"
    "K(maybe) { if (p) a[ID] = 1; }\n"
    "K(count) { atomic_inc(a + ID % 4); }\n"
    "K(ends) { if (ID < p || ID >= q) a[ID] = 1; }\n"
    "K(but) { if (ID >= p && ID < q) return; a[ID] = 1; }\n"
    "K(sides) { if (p ? ID < q : ID >= q) a[ID] = 1; }\n"
    "K(cases) { switch (ID % 4 + p) { case 0: case 1: a[ID] = 1; } }\n"
    "K(below) { for (int i = 0; i < 64 && i < (float)p; i++) a[ID * 64 + i + q] = 1; }\n"
    "K(until) { for (int i = 0; i != p; i++) a[ID * 8 + q + i] = 1; }\n"
    "K(leaves) { for (int i = 0; i < 8; i++) { if (p) { if (i == p) break; } a[ID * 8 + i] = 1; } "
    "}\n"
    "K(joins) { if (ID < p || ID >= q) own[ID] = 1; a[ID] = 1; }\n";

static cl_program program;
static cl_command_queue first, second, unordered;
static cl_mem buffer;
static cl_int host[COUNT];

static cl_event launch(cl_command_queue queue, const char *name, size_t size, cl_int p, cl_int q,
                       cl_event after)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_mem own = harness_buffer(BYTES, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, p);
    SET_ARGUMENT(kernel, 2, q);
    SET_ARGUMENT(kernel, 3, own);
    static cl_event event;
    cl_event last = event;
    CHECK_CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, after != NULL,
                                    after ? &after : NULL, &event));
    if (last)
        clReleaseEvent(last);
    clReleaseMemObject(own);
    clReleaseKernel(kernel);
    return event; // valid until the next launch
}

static cl_event put_all(cl_command_queue queue, cl_event after)
{
    return launch(queue, "put", COUNT, 1, 0, after);
}

static cl_event get_all(cl_command_queue queue, cl_event after)
{
    return launch(queue, "get", COUNT, 1, 0, after);
}

static void read_part(cl_command_queue queue, size_t offset, size_t size)
{
    CHECK_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, host, 0, NULL, NULL));
}

// ---- What orders commands, and what does not

static void long_before(void)
{
    put_all(first, NULL);
    clFlush(first);
    usleep(50000);
    get_all(second, NULL);
}

static void out_of_order(void)
{
    put_all(unordered, NULL);
    get_all(unordered, NULL);
}

static void in_order(void)
{
    for (int i = 0; i < 5000; i++)
        launch(first, i % 2 ? "get" : "put", 1, 1, 0, NULL);
}

static void far_apart(void)
{
    put_all(first, NULL);
    clFlush(first);
    for (int i = 0; i < 1000; i++)
        CHECK_CL(clEnqueueMarkerWithWaitList(second, 0, NULL, NULL));
    get_all(second, NULL);
}

static void by_event(void)
{
    get_all(unordered, get_all(second, put_all(first, NULL)));
}

static void by_barrier(void)
{
    put_all(unordered, NULL);
    CHECK_CL(clEnqueueBarrierWithWaitList(unordered, 0, NULL, NULL));
    get_all(unordered, NULL);
}

static void by_marker(void)
{
    cl_event marker;
    put_all(unordered, NULL);
    CHECK_CL(clEnqueueMarkerWithWaitList(unordered, 0, NULL, &marker));
    get_all(second, marker);
    clReleaseEvent(marker);
}

static void marker_alone(void)
{
    put_all(unordered, NULL);
    CHECK_CL(clEnqueueMarkerWithWaitList(unordered, 0, NULL, NULL));
    get_all(unordered, NULL);
}

static void by_finish(void)
{
    put_all(first, NULL);
    CHECK_CL(clFinish(first));
    get_all(second, NULL);
}

static void wrong_finish(void)
{
    put_all(first, NULL);
    CHECK_CL(clFinish(second));
    get_all(second, NULL);
}

static void by_blocking_call(void)
{
    put_all(first, NULL);
    read_part(first, 0, 4);
    put_all(second, NULL);
}

static void by_wait(void)
{
    cl_event event = put_all(first, NULL);
    CHECK_CL(clWaitForEvents(1, &event));
    get_all(second, NULL);
}

static void by_polling(void)
{
    cl_event event = put_all(first, NULL);
    for (cl_int status = CL_QUEUED; status > CL_COMPLETE;)
        CHECK_CL(
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    get_all(second, NULL);
}

static void raise_flag(cl_event event, cl_int status, void *flag)
{
    (void)event, (void)status;
    *(atomic_bool *)flag = true;
}

static void by_callback(void)
{
    static atomic_bool has_ended;
    CHECK_CL(clSetEventCallback(put_all(first, NULL), CL_COMPLETE, raise_flag, &has_ended));
    while (!has_ended)
        usleep(100);
    get_all(second, NULL);
}

static void gate(bool finishes)
{
    cl_event user = clCreateUserEvent(harness_context(), NULL);
    get_all(second, user);
    put_all(first, NULL);
    CHECK_CL(finishes ? clFinish(first) : clFlush(first));
    CHECK_CL(clSetUserEventStatus(user, CL_COMPLETE));
    clReleaseEvent(user);
}

static void by_user_event(void)
{
    gate(true);
}

static void early_user_event(void)
{
    gate(false);
}

static void end_event(void *event)
{
    CHECK_CL(clSetUserEventStatus(*(cl_event *)event, CL_COMPLETE));
}

static void by_native_kernel(void)
{
    cl_event user = clCreateUserEvent(harness_context(), NULL);
    get_all(second, user);
    put_all(first, NULL);
    CHECK_CL(clEnqueueNativeKernel(first, end_event, (void *)&user, sizeof(cl_event), 0, NULL, NULL,
                                   0, NULL, NULL));
    CHECK_CL(clFinish(first));
    clReleaseEvent(user);
}

// The pool hands the same memory out again.
static void reused_memory(void)
{
    for (int i = 0; i < 8; i++) {
        put_all(i % 2 ? first : second, NULL);
        clReleaseMemObject(buffer);
        usleep(5000);
        buffer = harness_buffer(BYTES, NULL);
    }
}

// ---- Transfers and maps

static void fill_and_read(void)
{
    CHECK_CL(clEnqueueFillBuffer(first, buffer, &(cl_int){1}, 4, 64, 64, 0, NULL, NULL));
    clFlush(first);
    usleep(50000); // or TSan would find the race too
    read_part(second, 124, 64);
}

static void fill_beside_read(void)
{
    CHECK_CL(clEnqueueFillBuffer(first, buffer, &(cl_int){1}, 4, 64, 64, 0, NULL, NULL));
    read_part(second, 128, 64);
}

static void through_sub_buffer(void)
{
    cl_mem whole = buffer;
    buffer = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                               &(cl_buffer_region){1024, 1024}, NULL);
    launch(first, "put", 256, 1, 0, NULL);
    clReleaseMemObject(buffer);
    buffer = whole;
    read_part(second, 2044, 8);
}

static void scatter_and_read(void)
{
    launch(first, "scatter", 64, 0, 0, NULL);
    read_part(second, 0, BYTES);
}

static void scatter_beside_read(void)
{
    launch(first, "scatter", 64, 0, 0, NULL);
    read_part(second, 256, 256);
}

static void use_mapped(cl_map_flags flags, size_t offset, const char *name,
                       cl_command_queue unmapping)
{
    void *pointer =
        clEnqueueMapBuffer(first, buffer, CL_TRUE, flags, offset, 256, 0, NULL, NULL, NULL);
    if (unmapping)
        CHECK_CL(clEnqueueUnmapMemObject(unmapping, buffer, pointer, 0, NULL, NULL));
    launch(first, name, 64, 1, 0, NULL);
    if (!unmapping)
        CHECK_CL(clEnqueueUnmapMemObject(first, buffer, pointer, 0, NULL, NULL));
}

static void mapped(void)
{
    use_mapped(CL_MAP_WRITE, 0, "get", NULL);
}

static void unmapped_elsewhere(void)
{
    use_mapped(CL_MAP_WRITE, 0, "get", second);
}

static void written_under_reader(void)
{
    use_mapped(CL_MAP_READ, 0, "put", NULL);
}

static void harmless_maps(void)
{
    use_mapped(CL_MAP_WRITE, 0, "put", first);
    use_mapped(CL_MAP_READ, 0, "get", NULL);
    use_mapped(CL_MAP_WRITE, 256, "put", NULL);
}

// ---- The scenes

struct side {
    const char *kernel;
    size_t size;
    cl_int p, q;
};

static const struct scene {
    void (*play)(void); // or NULL for two launches on two queues
    const char *report; // a part of it, or NULL if there must be none
    struct side sides[2];
} scenes[] = {
    {long_before, .report = "line 3: K(put) { a[ID * p + q] = 1; }"},
    {far_apart, .report = "on different queues"},
    {out_of_order, .report = "out of order"},
    {marker_alone, .report = "out of order"},
    {wrong_finish, .report = "read in kernel get by work-item (0, 0, 0)"},
    {early_user_event, .report = "write in kernel put"},
    {.play = in_order},
    {.play = by_event},
    {.play = by_barrier},
    {.play = by_marker},
    {.play = by_finish},
    {.play = by_blocking_call},
    {.play = by_wait},
    {.play = by_polling},
    {.play = by_callback},
    {.play = by_user_event},
    {.play = by_native_kernel},
    {.play = reused_memory},
    {fill_and_read, .report = "at offset 124"},
    {.play = fill_beside_read},
    {through_sub_buffer, .report = "argument 0 (a) of kernel put, at offset 1020"},
    {scatter_and_read, .report = "write in kernel scatter"},
    {.play = scatter_beside_read},
    {mapped, .report = "mapped for writing"},
    {unmapped_elsewhere, .report = "mapped for writing"},
    {written_under_reader, .report = "mapped for reading"},
    {.play = harmless_maps},
    {.sides = {{"get", COUNT, 1, 0}, {"get", COUNT, 1, 0}}},
    {.sides = {{"put", 100, 1, 0}, {"put", 100, 1, 100}}},
    {NULL, "at offset 396", {{"put", 100, 1, 0}, {"put", 100, 1, 99}}},
    {.sides = {{"put", COUNT / 2, 2, 0}, {"put", COUNT / 2, 2, 1}}},
    {NULL, "work-item (2, 0, 0)", {{"put", 1000, 2, 0}, {"get", 1000, 3, 1}}},
    {.sides = {{"walk", 64, COUNT / 2, 0}, {"walk", 64, COUNT / 2, 1}}},
    {NULL, "work-item (40, 0, 0)", {{"walk", 64, COUNT / 2, 1}, {"get", 1, 1, 2001}}},
    {.sides = {{"repeat", 64, 4, 0}, {"repeat", 64, 4, 4}}},
    {NULL, "at offset 16", {{"repeat", 64, 5, 0}, {"repeat", 64, 4, 4}}},
    {.sides = {{"tile", 256, 0, 0}, {"tile", 256, 0, 16}}},
    {NULL, "at offset 15420", {{"tile", 256, 0, 15}, {"tile", 256, 15, 0}}},
    {.sides = {{"members", 256, 0, 0}, {"members", 256, 1, 0}}},
    {.sides = {{"scatter", 64, 0, 0}, {"scatter", 64, 0, 64}}},
    {NULL, "write in kernel scatter", {{"scatter", 64, 0, 0}, {"get", COUNT, 1, 0}}},
    {.sides = {{"scatter", 1, 0, 1}, {"get", COUNT / 2, 2, 0}}},
    {.sides = {{"pick", 64, 0, 0}, {"pick", 64, 0, 1}}},
    {.sides = {{"maybe", 64, 0, 0}, {"maybe", 64, 1, 0}}},
    {NULL, "write in kernel maybe", {{"maybe", 64, 1, 0}, {"maybe", 64, 1, 0}}},
    {.sides = {{"ends", 64, 8, 56}, {"put", 48, 1, 8}}},
    {NULL, "write in kernel ends", {{"ends", 64, 8, 56}, {"put", 64, 1, 0}}},
    {.sides = {{"but", 64, 8, 56}, {"put", 48, 1, 8}}},
    {.sides = {{"sides", 64, 0, 32}, {"sides", 64, 1, 32}}},
    {.sides = {{"cases", 64, 0, 0}, {"put", 16, 4, 2}}},
    {.sides = {{"below", 4, 32, 0}, {"below", 4, 32, 32}}},
    {.sides = {{"until", 64, 4, 0}, {"until", 64, 4, 4}}},
    {.sides = {{"leaves", 64, 4, 0}, {"put", 64, 8, 6}}},
    {NULL, "at offset 36", {{"joins", 64, 8, 56}, {"put", 1, 1, 9}}},
    {.sides = {{"count", 64, 0, 0}, {"count", 64, 0, 0}}},
    {NULL, "atomic write in kernel count", {{"count", 64, 0, 0}, {"get", 1, 1, 3}}},
};

CHILD_TEST(plays_a_scene)
{
    const struct scene *scene = &scenes[strtol(getenv("SCENE"), NULL, 10)];
    program = harness_program(source, NULL);
    cl_command_queue queues[] = {first = harness_new_queue(0), second = harness_new_queue(0),
                                 unordered =
                                     harness_new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
    buffer = harness_buffer(BYTES, NULL);
    if (scene->play)
        scene->play();
    for (int i = 0; !scene->play && i < 2; i++) {
        const struct side *side = &scene->sides[i];
        launch(queues[i], side->kernel, side->size, side->p, side->q, NULL);
    }
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        CHECK_CL(clFinish(queues[i]));
        clReleaseCommandQueue(queues[i]);
    }
    clReleaseMemObject(buffer);
    clReleaseProgram(program);
}

TEST(each_scene_has_its_one_report_or_none)
{
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        char setting[32];
        snprintf(setting, sizeof setting, "SCENE=%zu", i);
        struct harness_outcome outcome =
            harness_spawn("plays_a_scene", (const char *[]){setting, "WEFT_CHECK=1", NULL});
        const char *race = strstr(outcome.output, RACE), *report = scenes[i].report;
        bool is_right =
            report ? race && strstr(race, report) && !strstr(race + 1, RACE) : !*outcome.output;
        CHECK_THAT(is_right && !outcome.status, "scene %zu: %s", i, outcome.output);
        free(outcome.output);
    }
}

TEST(nothing_is_reported_unless_it_is_asked_for)
{
    CHECK_EQUAL(harness_count_output("plays_a_scene",
                                     (const char *[]){"SCENE=0", "WEFT_CHECK", NULL}, RACE),
                0);
}
