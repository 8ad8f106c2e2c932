// The data races that WEFT_CHECK finds: docs/check_races.md.
#include "tests/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define KERNELS_PATH WEFT_SOURCE_DIR "/tests/api/check_races.cl"
#define MODULE_PATH WEFT_BUILD_DIR "/tests/api/check_races.spv"
#define KERNEL_START "\nKERNEL("
#define NOT_IN_MODULE "#ifndef __SPIRV__"
#define MARK "// races:"

enum { WORDS = 4096, ITEMS = 256, GROUP = 64, NAME_SIZE = 64, MOST_PAIRS = 8 };

// ---- The kernels of check_races.cl

struct pairs {
    unsigned count;
    unsigned lines[MOST_PAIRS][2];
};

static const char *next_kernel(const char *text, char name[NAME_SIZE])
{
    text = strstr(text, KERNEL_START);
    return text && sscanf(text, KERNEL_START "%63[a-z_]", name) == 1 ? text + 1 : NULL;
}

static void run_kernel(cl_kernel kernel)
{
    cl_mem buffers[] = {harness_buffer(WORDS * sizeof(int), NULL),
                        harness_buffer(WORDS * sizeof(int), NULL)};
    SET_ARGUMENT(kernel, 0, buffers[0]);
    SET_ARGUMENT(kernel, 1, buffers[1]);
    harness_set_argument(kernel, 2, GROUP * sizeof(int), NULL);
    harness_run(kernel, ITEMS, GROUP);
    CHECK_CL(clReleaseMemObject(buffers[0]));
    CHECK_CL(clReleaseMemObject(buffers[1]));
}

static char *read_kernels(bool is_module)
{
    char *source = harness_read_file(KERNELS_PATH);
    if (is_module)
        *strstr(source, NOT_IN_MODULE) = 0;
    return source;
}

static void run_program(cl_program program, bool is_module)
{
    char *source = read_kernels(is_module), name[NAME_SIZE];
    for (const char *at = source; (at = next_kernel(at, name));) {
        cl_kernel kernel = clCreateKernel(program, name, NULL);
        if (!CHECK_THAT(kernel, "there is a kernel %s", name))
            continue;
        run_kernel(kernel);
        CHECK_CL(clReleaseKernel(kernel));
    }
    free(source);
    CHECK_CL(clReleaseProgram(program));
}

CHILD_TEST(run_source)
{
    char *source = harness_read_file(KERNELS_PATH), options[64];
    snprintf(options, sizeof options, "-cl-std=CL3.0 %s", getenv("OPTIONS") ?: "");
    run_program(harness_program(source, options), false);
    free(source);
}

CHILD_TEST(run_module)
{
    struct stat status;
    char *module = harness_read_file(MODULE_PATH);
    CHECK(!stat(MODULE_PATH, &status));
    cl_program program = clCreateProgramWithIL(harness_context(), module, status.st_size, NULL);
    CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    run_program(program, true);
    free(module);
}

static struct pairs expected_pairs(const char *source, const char *start, const char *end)
{
    struct pairs pairs = {0};
    unsigned line = 1;
    for (const char *at = source; at < end; line += *at++ == '\n') {
        if (at < start || strncmp(at, MARK, strlen(MARK)) != 0)
            continue;
        for (const char *letter = at + strlen(MARK); *letter == ' '; letter += 2) {
            unsigned index = letter[1] - 'a', *lines = pairs.lines[index];
            lines[0] = lines[0] ?: line;
            lines[1] = line;
            pairs.count = index < pairs.count ? pairs.count : index + 1;
        }
    }
    return pairs;
}

static struct pairs reported_pairs(const char *output, const char *name)
{
    struct pairs pairs = {0};
    char heading[2 * NAME_SIZE];
    size_t length = snprintf(heading, sizeof heading, "data race in kernel %s", name);
    for (const char *at = output; pairs.count < MOST_PAIRS && (at = strstr(at, heading));) {
        at += length;
        if (*at != ':' && *at != '\n')
            continue;
        unsigned *lines = pairs.lines[pairs.count++];
        const char *end = strstr(at, "\nweft: ") ?: strchr(at, 0);
        while ((at = strstr(at + 1, "\n    line ")) && at < end) {
            unsigned line = strtoul(at + strlen("\n    line "), NULL, 10);
            lines[0] = lines[0] && lines[0] < line ? lines[0] : line;
            lines[1] = lines[1] > line ? lines[1] : line;
        }
        at = end;
    }
    return pairs;
}

static bool has_pair(const struct pairs *pairs, const unsigned lines[2])
{
    for (unsigned i = 0; i < pairs->count; i++)
        if (pairs->lines[i][0] == lines[0] && pairs->lines[i][1] == lines[1])
            return true;
    return false;
}

static void compare_pairs(const char *name, const struct pairs *expected, const struct pairs *found)
{
    for (unsigned i = 0; i < expected->count; i++)
        CHECK_THAT(has_pair(found, expected->lines[i]), "%s: lines %u and %u are reported", name,
                   expected->lines[i][0], expected->lines[i][1]);
    for (unsigned i = 0; i < found->count; i++)
        CHECK_THAT(has_pair(expected, found->lines[i]), "%s: lines %u and %u are not reported",
                   name, found->lines[i][0], found->lines[i][1]);
}

// The module has no lines, so only its verdicts are compared.
static void check_kernels(const char *child, const char *setting)
{
    struct harness_outcome outcome =
        harness_spawn(child, (const char *[]){"WEFT_CHECK=1", "WEFT_VERIFY=1", setting, NULL});
    CHECK_THAT(!outcome.status, "the kernels run: %s", outcome.output);
    bool is_module = !strcmp(child, "run_module");
    char *source = read_kernels(is_module), name[NAME_SIZE];
    for (const char *start = source, *at; (at = next_kernel(start, name));) {
        const char *end = strstr(at, "\n}\n");
        struct pairs expected = expected_pairs(source, start, end);
        start = end;
        struct pairs found = reported_pairs(outcome.output, name);
        if (!is_module)
            compare_pairs(name, &expected, &found);
        else
            CHECK_THAT(!expected.count == !found.count, "%s has %s race", name,
                       expected.count ? "a" : "no");
    }
    free(source);
    free(outcome.output);
}

TEST(finds_the_marked_races_and_no_others)
{
    check_kernels("run_source", "WEFT_THREADS=4");
}

TEST(finds_the_same_on_one_thread)
{
    check_kernels("run_source", "WEFT_THREADS=1");
}

TEST(finds_the_same_at_other_widths)
{
    check_kernels("run_source", "WEFT_WIDTH=1");
    check_kernels("run_source", "WEFT_WIDTH=32");
}

TEST(finds_the_same_without_optimisation)
{
    check_kernels("run_source", "OPTIONS=-cl-opt-disable");
}

TEST(finds_the_same_when_specialised)
{
    check_kernels("run_source", "WEFT_TIER=2");
}

TEST(finds_the_same_in_spirv)
{
    check_kernels("run_module", "WEFT_THREADS=4");
}

// ---- Cost

static bool has_watch(const char *name)
{
    struct harness_outcome outcome = harness_command(
        (const char *[]){(WEFT_BUILD_DIR "/weftc"), (KERNELS_PATH), "--options", "-cl-std=CL3.0",
                         "--check", "--kernel", name, "--assume", "all", "--local-size", "64",
                         "--global-size", "256", "--ir=simplify", NULL},
        NULL);
    CHECK_THAT(!outcome.status, "%s compiles: %s", name, outcome.output);
    bool has = strstr(outcome.output, "weft.watch");
    free(outcome.output);
    return has;
}

TEST(watches_nothing_that_is_proved_to_have_no_race)
{
    CHECK(!has_watch("has_barrier"));
    CHECK(!has_watch("keeps_to_its_row"));
    CHECK(!has_watch("strides_over_the_grid"));
    CHECK(has_watch("steps_past_its_row"));
}

// ---- Reports

static const char pair_source[] =
    "kernel void pair(global int *unused, global int *out, global int *same)\n"
    "{\n"
    "    local int spare[3], tile[8];\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    if (x == 20 && y == 7) spare[0] = tile[5] = 1;\n"
    "    if (x == 19 && y == 8) tile[5] = 2;\n"
    "    if (x == 10 && y == 5) out[101] = 1;\n"
    "    if (x == 20 && y == 8) atomic_inc(&same[101]);\n"
    "    out[(y - 5) * 11 + x - 10] = x * y;\n"
    "}\n";

// With an offset, a last group that is smaller, and one buffer as two arguments.
CHILD_TEST(run_pair)
{
    cl_kernel kernel = harness_kernel(pair_source, "pair", "-cl-std=CL3.0");
    cl_mem buffers[] = {harness_buffer(sizeof(int), NULL), harness_buffer(WORDS, NULL)};
    for (cl_uint i = 0; i < 3; i++)
        SET_ARGUMENT(kernel, i, buffers[i > 0]);
    CHECK_CL(clEnqueueNDRangeKernel(harness_queue(), kernel, 2, (size_t[]){10, 5},
                                    (size_t[]){11, 4}, (size_t[]){4, 2}, 0, NULL, NULL));
    int out[44];
    harness_read(buffers[1], sizeof out, out);
    for (int i = 0; i < 44; i++)
        CHECK_EQUAL(out[i], (10 + i % 11) * (5 + i / 11));
    CHECK_CL(clReleaseMemObject(buffers[0]));
    CHECK_CL(clReleaseMemObject(buffers[1]));
    CHECK_CL(clReleaseKernel(kernel));
}

TEST(reports_the_object_the_offset_and_both_work_items)
{
    struct harness_outcome outcome =
        harness_spawn("run_pair", (const char *[]){"WEFT_CHECK=1", "WEFT_VERIFY=1", NULL});
    CHECK_EQUAL(outcome.status, 0);
    static const char *const parts[] = {
        "data race in kernel pair: local variable tile, at offset 20\n",
        "write of 4 bytes by work-item (20, 7, 0)\n    line 5:",
        "write of 4 bytes by work-item (19, 8, 0)\n    line 6:",
        "no barrier with CLK_LOCAL_MEM_FENCE",
        "data race in kernel pair: argument 1 (out), at offset 404\n",
        "write of 4 bytes by work-item (10, 5, 0)\n    line 7:",
        "atomic write of 4 bytes by work-item (20, 8, 0)\n    line 8:",
        "different groups",
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        CHECK_CONTAINS(outcome.output, parts[i]);
    free(outcome.output);
}

// Each argument by itself has no race.
CHILD_TEST(run_shift_in_place)
{
    cl_kernel kernel = harness_kernel("kernel void shift(global int *out, global const int *in)\n"
                                      "{ out[get_global_id(0)] = in[get_global_id(0) + 1]; }",
                                      "shift", NULL);
    cl_mem buffer = harness_buffer(WORDS, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, buffer);
    harness_run(kernel, ITEMS, GROUP);
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_CL(clReleaseKernel(kernel));
}

TEST(sees_one_buffer_in_two_arguments)
{
    const char *settings[] = {"WEFT_CHECK=1", "WEFT_VERIFY=1", NULL};
    CHECK_EQUAL(harness_count_output("run_shift_in_place", settings, "data race"), 1);
}

// The plain write is a race, and works all the same.
CHILD_TEST(run_plain_unlock)
{
    enum { GROUPS = 2, TURNS = 200000 };
    cl_kernel kernel = harness_kernel("kernel void count(volatile global int *words, int turns)\n"
                                      "{\n"
                                      "    for (int i = 0; i < turns; i++) {\n"
                                      "        while (atomic_cmpxchg(words, 0, 1));\n"
                                      "        words[1024] += 1;\n"
                                      "        mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
                                      "        words[0] = 0;\n"
                                      "    }\n"
                                      "}",
                                      "count", NULL);
    static int words[WORDS];
    int turns = TURNS;
    cl_mem buffer = harness_buffer(sizeof words, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, turns);
    harness_run(kernel, GROUPS, 1);
    harness_read(buffer, sizeof words, words);
    CHECK_EQUAL(words[1024], GROUPS * TURNS);
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_CL(clReleaseKernel(kernel));
}

TEST(a_plain_write_opens_a_lock_once)
{
    struct harness_outcome outcome =
        harness_spawn("run_plain_unlock", (const char *[]){"WEFT_CHECK=1", "WEFT_THREADS=2", NULL});
    CHECK_THAT(!outcome.status, "%s", outcome.output);
    free(outcome.output);
}

TEST(says_nothing_when_it_is_off)
{
    CHECK_EQUAL(harness_count_output("run_pair", (const char *[]){"WEFT_CHECK", NULL}, "race"), 0);
}
