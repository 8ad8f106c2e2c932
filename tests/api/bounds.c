// The bounds modes, for every kind of memory and access, at every width.
#include "tests/harness/harness.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// `in` holds 1, 2, 3, ... and `out` holds UNTOUCHED. Each is the start of a buffer twice as long.
enum { COUNT = 96, GROUP = 32, LOCAL_COUNT = 16, UNTOUCHED = -1 };

static const char prologue[] =
    "#define KERNEL(name) kernel void name(global int *in, global int *out, local int *tile, int "
    "n)\n"
    "#define i ((int)get_global_id(0))\n"
    "#define lid ((int)get_local_id(0))\n"
    "struct pair { int first[3], second[5]; }; struct view { global int *data; int size; };\n"
    "constant int primes[4] = {2, 3, 5, 7};\n"
    "global int before[4], counters[8], after[4];\n";
enum { PROLOGUE_LINES = 6 };

// One line of source, in which exactly one work-item is the first to go outside. `n` is 1.
struct mistake {
    const char *body;
    const char *access, *place; // the first two lines of the report
    int at, dropped;            // an element of `out`, and what it holds if the kernel goes on
};

#define OUTSIDE_IN(access) access " outside argument 0 (in)"
#define OUTSIDE_OUT(access) access " outside argument 1 (out)"
#define IN_BUFFER(offset, item) "offset " #offset " of a 384-byte buffer, by work-item (" #item
#define IN_ARRAY(offset, size, item)                                                               \
    "offset " #offset " of a " #size "-byte array, by work-item (" #item

static const struct mistake mistakes[] = {
    {"out[i + n] = in[i];", OUTSIDE_OUT("write of 4 bytes"), IN_BUFFER(384, 95), 95, 95},
    {"out[i] = in[i - n];", OUTSIDE_IN("read of 4 bytes"), IN_BUFFER(-4, 0), 0, 0},
    {"out[i] = in[(uint)(94 - i)];", OUTSIDE_IN("read of 4 bytes"), IN_BUFFER(17179869180, 95), 95,
     0},
    {"out[i] = in[94 - i];", OUTSIDE_IN("read of 4 bytes"), IN_BUFFER(-4, 95), 95, 0},
    {"out[i] = in[in[i]];", OUTSIDE_IN("read of 4 bytes"), IN_BUFFER(384, 95), 95, 0},
    {"out[i] = in[i == 37 ? (long)in[0] << 40 : i];", OUTSIDE_IN("read of 4 bytes"),
     IN_BUFFER(4398046511104, 37), 37, 0},
    {"if (in[i] % 5 == 3 && i < 45) out[i] = in[i + 54];", OUTSIDE_IN("read of 4 bytes"),
     IN_BUFFER(384, 42), 42, 0},
    {"if (i > 0) out[i] = in[i - 1] + in[i] + in[i + 1];", OUTSIDE_IN("read of 4 bytes"),
     IN_BUFFER(384, 95), 95, 191},
    {"int sum = 0; for (int k = 0; k <= n; k++) sum += in[i + k]; out[i] = sum;",
     OUTSIDE_IN("read of 4 bytes"), IN_BUFFER(384, 95), 95, 96},
    {"int sum = 0; for (global int *p = in + i; p <= in + i + n; p++) sum += *p; out[i] = sum;",
     OUTSIDE_IN("read of 4 bytes"), IN_BUFFER(384, 95), 95, 96},
    {"int sum = 0; for (int k = 0; k < 9 * n; k += 2) sum += in[k * n + (i == 5 ? 88 : 87)]; "
     "out[i] = sum;",
     OUTSIDE_IN("read of 4 bytes"), IN_BUFFER(384, 5), 5, 89 + 91 + 93 + 95},
    {"int sum = 0; for (uint k = 0; k <= 3 * n; k++) sum += (in + 9)[(i == 5 ? 2 : 3) - k]; out[i] "
     "= sum;",
     OUTSIDE_IN("read of 4 bytes"), IN_BUFFER(17179869216, 5), 5, 12 + 11 + 10},
    {"for (int k = 0; k < n; k++) out[i] += in[i + 1] + 5;", OUTSIDE_IN("read of 4 bytes"),
     IN_BUFFER(384, 95), 95, 4},
    {"out[i] = ((global struct pair *)in)[i == 50 ? 11 + n : 0].second[1];",
     OUTSIDE_IN("read of 4 bytes"), IN_BUFFER(400, 50), 50, 0},
    {"out[i] = ((global uchar *)in)[4 * i + 4];", OUTSIDE_IN("read of 1 byte"), IN_BUFFER(384, 95),
     95, 0},
    {"if (i < 94) out[i] = vload4(0, in + i).x;", OUTSIDE_IN("read of 16 bytes"),
     IN_BUFFER(372, 93), 93, 94},
    {"if (i <= 32) vstore3((int3)(7), i, out);", OUTSIDE_OUT("write of 12 bytes"),
     IN_BUFFER(384, 32), 95, 7},
    {"out[i] = vload_half(2 * i + 2, (global half *)in);", OUTSIDE_IN("read of 2 bytes"),
     IN_BUFFER(384, 95), 95, 0},
    {"out[i] = atomic_add(in + i + n, 0);", OUTSIDE_IN("write of 4 bytes"), IN_BUFFER(384, 95), 95,
     0},
    {"out[i] = atomic_cmpxchg(in + i + n, 0, 1);", OUTSIDE_IN("write of 4 bytes"),
     IN_BUFFER(384, 95), 95, 0},
    {"struct pair p = ((global struct pair *)in)[i == 9 ? 11 + n : 0]; out[i] = p.second[n];",
     OUTSIDE_IN("read of 32 bytes"), IN_BUFFER(384, 9), 9, 0},
    {"if (i == 9) ((global struct pair *)out)[11 + n] = *(global struct pair *)in;",
     OUTSIDE_OUT("write of 32 bytes"), IN_BUFFER(384, 9), 95, UNTOUCHED},
    {"if (i == 9) __builtin_memset(out + 95, 0, 8 * n);", OUTSIDE_OUT("write of 8 bytes"),
     IN_BUFFER(380, 9), 95, UNTOUCHED},
    {"global int *p = i & 1 ? out : in; p[i + 1] = 3;", OUTSIDE_OUT("write of 4 bytes"),
     IN_BUFFER(384, 95), 94, 3},
    {"global int *p = n ? out : in; p[i + 1] = 3;", OUTSIDE_OUT("write of 4 bytes"),
     IN_BUFFER(384, 95), 95, 3},
    {"struct view v = {in, n}; out[i] = v.data[i + v.size];", OUTSIDE_IN("read of 4 bytes"),
     IN_BUFFER(384, 95), 95, 0},
    {"global int *both[2] = {out, in}; out[i] = both[n][i + 1];", OUTSIDE_IN("read of 4 bytes"),
     IN_BUFFER(384, 95), 95, 0},
    {"out[i] = ((global int *)((ulong)in + 4 * n))[i];", OUTSIDE_IN("read of 4 bytes"),
     IN_BUFFER(384, 95), 95, 0},
    {"global int *p = i == 70 ? 0 : in; out[i] = p[2];",
     "read of 4 bytes outside all that the kernel was given", "address 0x8, by work-item (70", 70,
     0},
    {"if (i <= 16) tile[i] = 5; barrier(CLK_LOCAL_MEM_FENCE); if (i <= 16) out[i] = tile[i];",
     "write of 4 bytes outside argument 2 (tile)",
     "offset 64 of a 64-byte buffer, by work-item (16", 16, 0},
    {"local int own[32]; own[lid] = 5; barrier(CLK_LOCAL_MEM_FENCE); out[i] = own[lid + (i > 63)];",
     "read of 4 bytes outside local array own", IN_ARRAY(128, 128, 95), 95, 0},
    {"local int own[32]; event_t e = async_work_group_copy(own, in + get_group_id(0) * 32 + n, 32,"
     " 0); wait_group_events(1, &e); out[i] = own[lid];",
     OUTSIDE_IN("read of 4 bytes"), IN_BUFFER(384, 95), 95, 0},
    {"int own[4] = {1, 2, 3, 4}; own[n] = i; out[i] = own[i == 21 ? 4 : i & 3];",
     "read of 4 bytes outside private array own", IN_ARRAY(16, 16, 21), 21, 0},
    {"int own[4]; for (int k = 0; k < 4; k++) own[k] = i; if (i == 3) for (int k = 0; k <= 4; k++)"
     " own[k] = 8; out[i] = own[3];",
     "write of 4 bytes outside private array own", IN_ARRAY(16, 16, 3), 3, 8},
    {"int own[2] = {i, i}; int *p = i == 6 ? own : (int *)in; out[i] = p[2 * n];",
     "read of 4 bytes outside private array own", IN_ARRAY(8, 8, 6), 6, 0},
    {"out[i] = primes[i == 44 ? 3 + n : 0];", "read of 4 bytes outside program-scope array primes",
     IN_ARRAY(16, 16, 44), 44, 0},
    {"before[0] = after[0] = 1; out[i] = counters[i == 44 ? 7 + n : 0];",
     "read of 4 bytes outside program-scope array counters", IN_ARRAY(32, 32, 44), 44, 0},
};

// Right code that a careless check would report. Each leaves i + 1 in out[i].
static const char *const near_misses[] = {
    "out[i] = i > 0 ? in[(uint)i - 1] + 1 : 1;",
    "out[i] = i < 95 ? in[i + 1] - 1 : 96;",
    "global int *end = in + 96 * n; out[i] = end[i - 96];",
    "global int *ends[2] = {out + 96, in + 96}; out[i] = ends[n][i - 96];",
    "out[i] = i + 1; for (int k = 1; k < n; k++) out[i] += in[1000];",
    "int sum = 0; for (int k = 0; k < 96 * n; k += 5) sum += in[k]; out[i] = sum - 970 + i + 1;",
    "int sum = 0; for (uint k = 0; k <= i; k++) sum += in[95 - k] > 0; out[i] = sum;",
    "int k = 95, sum = 0; do sum += in[k]; while (++k < n); out[i] = sum - 95 + i;",
    "out[i] = in[i]; __builtin_memset(out + 1000, 0, n - 1);",
    "out[i] = i < 94 ? vload3(0, in + i).x : in[i];",
    "for (int k = 0; k < n; k++) out[i + k] = rint(log(exp(in[i + k] / 8.0f)) * 8);",
    "if (n > 1 && lid > 3) return; barrier(CLK_LOCAL_MEM_FENCE); out[i] = in[i];",
    "if (in[i] > 0) barrier(CLK_LOCAL_MEM_FENCE); out[i] = in[i];",
};

static const char *const divergent_barriers[] = {
    "if (i == 40) return; barrier(CLK_LOCAL_MEM_FENCE); out[i] = 1;",
    "for (int k = 0; k <= (i == 40); k++) { out[i]++; barrier(CLK_LOCAL_MEM_FENCE); } out[i]++;"
    " barrier(CLK_LOCAL_MEM_FENCE); out[i]++;",
};

static char report[1024];
static atomic_bool has_report;

static void CL_CALLBACK keep_report(const char *text, const void *data, size_t size, void *user)
{
    (void)data, (void)size, (void)user;
    (void)snprintf(report, sizeof report, "%s", text);
    atomic_store(&has_report, true);
}

struct fixture {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    int out[2 * COUNT];
};

static void start(struct fixture *fixture, const char *source, const char *mode, unsigned width)
{
    cl_device_id device = harness_device();
    fixture->context = clCreateContext(NULL, 1, &device, keep_report, NULL, NULL);
    fixture->queue = clCreateCommandQueueWithProperties(fixture->context, device, NULL, NULL);
    fixture->program = clCreateProgramWithSource(fixture->context, 1, &source, NULL, NULL);
    char options[128];
    int length = snprintf(options, sizeof options, "-cl-std=CL3.0 -w -weft-bounds=%s", mode);
    if (width)
        (void)snprintf(options + length, sizeof options - length, " -weft-width=%u", width);
    if (clBuildProgram(fixture->program, 0, NULL, options, NULL, NULL))
        harness_abandon("%s", harness_build_log(fixture->program));
}

// Body n becomes the kernel `kn`, on a line of its own.
static void start_bodies(struct fixture *fixture, const char *const *bodies, size_t count,
                         const char *mode, unsigned width)
{
    char *source;
    size_t size;
    FILE *stream = open_memstream(&source, &size);
    (void)fputs(prologue, stream);
    for (size_t i = 0; i < count; i++)
        (void)fprintf(stream, "KERNEL(k%zu) { %s }\n", i, bodies[i]);
    (void)fclose(stream);
    start(fixture, source, mode, width);
    free(source);
}

static void finish(const struct fixture *fixture)
{
    CHECK_CL(clReleaseProgram(fixture->program));
    CHECK_CL(clReleaseCommandQueue(fixture->queue));
    CHECK_CL(clReleaseContext(fixture->context));
}

// Returns whether the command completed. If it did not, `report` says why.
static bool launch(struct fixture *fixture, size_t number, cl_uint dimensions, const size_t *global,
                   const size_t *local)
{
    _Alignas(4096) static int memory[2][1024];
    for (int i = 0; i < 2 * COUNT; i++) {
        memory[0][i] = i + 1;
        memory[1][i] = UNTOUCHED;
    }
    char name[32];
    (void)snprintf(name, sizeof name, "k%zu", number);
    cl_kernel kernel = clCreateKernel(fixture->program, name, NULL);
    cl_mem buffers[2];
    for (cl_uint i = 0; i < 2; i++) {
        buffers[i] = clCreateBuffer(fixture->context, CL_MEM_USE_HOST_PTR, COUNT * sizeof(int),
                                    memory[i], NULL);
        SET_ARGUMENT(kernel, i, buffers[i]);
    }
    cl_int one = 1;
    harness_set_argument(kernel, 2, LOCAL_COUNT * sizeof(int), NULL);
    SET_ARGUMENT(kernel, 3, one);
    atomic_store(&has_report, false);
    *report = '\0';
    cl_event event;
    CHECK_CL(clEnqueueNDRangeKernel(fixture->queue, kernel, dimensions, NULL, global, local, 0,
                                    NULL, &event));
    bool completed = clWaitForEvents(1, &event) == CL_SUCCESS;
    while (!completed && !atomic_load(&has_report))
        usleep(100);
    memcpy(fixture->out, memory[1], sizeof fixture->out);
    for (int i = COUNT; i < 2 * COUNT; i++)
        CHECK_THAT(memory[0][i] == i + 1 && memory[1][i] == UNTOUCHED, "%s wrote outside", name);
    CHECK_CL(clReleaseEvent(event));
    CHECK_CL(clReleaseMemObject(buffers[0]));
    CHECK_CL(clReleaseMemObject(buffers[1]));
    CHECK_CL(clReleaseKernel(kernel));
    return completed;
}

static bool run(struct fixture *fixture, size_t number)
{
    return launch(fixture, number, 1, (size_t[]){COUNT}, (size_t[]){GROUP});
}

static void start_mistakes(struct fixture *fixture, const char *mode, unsigned width)
{
    const char *bodies[COUNT_OF(mistakes)];
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        bodies[i] = mistakes[i].body;
    start_bodies(fixture, bodies, COUNT_OF(mistakes), mode, width);
}

// 0 lets the compiler choose.
static const unsigned widths[] = {0, 1, 4, 8, 16, 32}, few_widths[] = {0, 1, 16};

TEST(fail_names_the_access)
{
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        struct fixture fixture;
        start_mistakes(&fixture, "fail", widths[w]);
        for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
            char expected[512];
            (void)snprintf(expected, sizeof expected,
                           "kernel k%zu failed: %s\n  at %s, 0, 0)\n  line %zu: KERNEL(k%zu)", i,
                           mistakes[i].access, mistakes[i].place, PROLOGUE_LINES + 1 + i, i);
            CHECK_THAT(!run(&fixture, i) && strstr(report, expected),
                       "width %u: expected\n%s\nand found\n%s", widths[w], expected, report);
        }
        finish(&fixture);
    }
}

TEST(drop_reads_zero_and_writes_nothing)
{
    for (size_t w = 0; w < COUNT_OF(few_widths); w++) {
        struct fixture fixture;
        start_mistakes(&fixture, "drop", few_widths[w]);
        for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
            CHECK_THAT(run(&fixture, i), "width %u: %s", few_widths[w], report);
            CHECK_THAT(fixture.out[mistakes[i].at] == mistakes[i].dropped, "width %u: %s left %d",
                       few_widths[w], mistakes[i].body, fixture.out[mistakes[i].at]);
        }
        finish(&fixture);
    }
}

// Its reports of reads go to standard error.
static bool is_through_null(const struct mistake *mistake)
{
    return strstr(mistake->access, "all that the kernel was given");
}

CHILD_TEST(make_each_mistake_under_guard)
{
    for (size_t w = 0; w < COUNT_OF(few_widths); w++) {
        struct fixture fixture;
        start_mistakes(&fixture, "guard", few_widths[w]);
        for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
            const struct mistake *mistake = &mistakes[i];
            bool completed = run(&fixture, i);
            if (!strncmp(mistake->access, "write", strlen("write")))
                CHECK_THAT(!completed && strstr(report, mistake->access) &&
                               strstr(report, mistake->place) && strstr(report, "WEFT_BOUNDS=drop"),
                           "width %u: %s gave %s", few_widths[w], mistake->body, report);
            else if (is_through_null(mistake))
                CHECK_THAT(!completed && strstr(report, mistake->access), "%s gave %s",
                           mistake->body, report);
            else
                CHECK_THAT(completed && !*report && fixture.out[mistake->at] == mistake->dropped,
                           "width %u: %s left %d %s", few_widths[w], mistake->body,
                           fixture.out[mistake->at], report);
        }
        finish(&fixture);
    }
}

TEST(guard_fails_a_write_and_reads_zero)
{
    struct harness_outcome outcome = harness_spawn("make_each_mistake_under_guard", NULL);
    CHECK_THAT(outcome.status == 0, "%s", outcome.output);
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        char expected[256];
        (void)snprintf(expected, sizeof expected, "weft: kernel k%zu got zero from a %s\n", i,
                       mistakes[i].access);
        bool is_read =
            !strncmp(mistakes[i].access, "read", strlen("read")) && !is_through_null(&mistakes[i]);
        bool straddles = is_read && mistakes[i].dropped && strstr(mistakes[i].body, "vload4");
        CHECK_THAT(!strstr(outcome.output, expected) == (!is_read || straddles), "%s", expected);
    }
    free(outcome.output);
}

// Every pointer is then in memory, and found by a look-up.
TEST(both_modes_work_with_debug_information)
{
    static const char *const bodies[] = {"int x = in[i + n]; out[i] = x;"};
    struct fixture fixture;
    start_bodies(&fixture, bodies, COUNT_OF(bodies), "fail -g", 0);
    CHECK(!run(&fixture, 0));
    CHECK_CONTAINS(report, OUTSIDE_IN("read of 4 bytes") "\n  at " IN_BUFFER(384, 95));
    finish(&fixture);
    start_bodies(&fixture, bodies, COUNT_OF(bodies), "drop -g", 0);
    CHECK(run(&fixture, 0));
    CHECK(fixture.out[94] == 96 && fixture.out[95] == 0);
    finish(&fixture);
}

TEST(right_kernels_are_left_alone)
{
    static const char *const modes[] = {"guard", "drop", "fail"};
    for (size_t trial = 0; trial < COUNT_OF(modes) * COUNT_OF(few_widths); trial++) {
        struct fixture fixture;
        start_bodies(&fixture, near_misses, COUNT_OF(near_misses), modes[trial % COUNT_OF(modes)],
                     few_widths[trial / COUNT_OF(modes)]);
        for (size_t i = 0; i < COUNT_OF(near_misses); i++) {
            CHECK_THAT(run(&fixture, i), "%s", report);
            for (int item = 0; item < COUNT; item++)
                CHECK_THAT(fixture.out[item] == item + 1, "%s left %d for work-item %d",
                           near_misses[i], fixture.out[item], item);
        }
        finish(&fixture);
    }
}

TEST(fail_names_a_divergent_barrier)
{
    for (size_t w = 0; w < COUNT_OF(few_widths); w++) {
        struct fixture fixture;
        start_bodies(&fixture, divergent_barriers, COUNT_OF(divergent_barriers), "fail",
                     few_widths[w]);
        for (size_t i = 0; i < COUNT_OF(divergent_barriers); i++) {
            char expected[256];
            (void)snprintf(expected, sizeof expected,
                           "only some work-items reached a barrier\n"
                           "  in the group of work-item (32, 0, 0)\n  line %zu:",
                           PROLOGUE_LINES + 1 + i);
            CHECK(!run(&fixture, i));
            CHECK_CONTAINS(report, expected);
        }
        finish(&fixture);
    }
}

// The loop makes a tile of several rows and columns worth while.
TEST(fail_names_the_work_item_in_a_tile)
{
    static const char *const bodies[] = {
        "int y = get_global_id(1), sum = 0; for (int k = 0; k < n; k++)"
        " sum += in[i + y + k + 18] * in[y + k]; if (sum == 0) out[0] = 1;",
    };
    struct fixture fixture;
    start_bodies(&fixture, bodies, COUNT_OF(bodies), "fail", 0);
    CHECK(!launch(&fixture, 0, 2, (size_t[]){64, 16}, NULL));
    CHECK_CONTAINS(report, "at offset 384 of a 384-byte buffer, by work-item (63, 15, 0)");
    finish(&fixture);
}

TEST(fail_names_an_included_file)
{
    char path[512], source[1024];
    (void)snprintf(path, sizeof path, "%s/helper.h", harness_scratch());
    harness_write_file(path, "\nvoid put(global int *to, int at) { to[at] = 1; }\n");
    (void)snprintf(source, sizeof source, "%s#include \"%s\"\nKERNEL(k0) { put(out, i + n); }\n",
                   prologue, path);
    struct fixture fixture;
    start(&fixture, source, "fail", 0);
    CHECK(!run(&fixture, 0));
    CHECK_CONTAINS(report, "helper.h: void put(global int *to, int at)");
    CHECK_CONTAINS(report, "line 2 of /");
    finish(&fixture);
}

// Real kernels have loops that the checks are moved out of, some with strides known only at run
// time.
TEST(the_benchmark_is_right_and_unreported)
{
    const char *command[] = {WEFT_BUILD_DIR "/bench/measure", "--check", "--cache=256", NULL};
    struct harness_outcome outcome =
        harness_command(command, (const char *[]){"WEFT_BOUNDS=fail", NULL});
    CHECK_THAT(outcome.status == 0 && !strstr(outcome.output, "weft:"), "it exits with %d:\n%s",
               outcome.status, outcome.output);
    CHECK_CONTAINS(outcome.output, "right");
    free(outcome.output);
}
