// WEFT_CHECK's reports, on stray accesses and divergent barriers: words, JSON and suppressions.
#include "tests/harness/harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECKED(...) ((const char *[]){"WEFT_CHECK=1", __VA_ARGS__, NULL})

enum { COUNT = 256, GROUP = 64 };

static const char source[] =
    "void put(global int *out, int i) { out[i] = 7; } // \"q\\\" \033[2J \xff \xc3\xa9\n"
    "kernel void past(global int *out, global int *in) { put(out, get_global_id(0) + 1); }\n"
    "kernel void past_too(global int *out, global int *in) { put(out, get_global_id(0) + 1); }\n"
    "kernel void both(global int *out, global int *in) {\n"
    "    size_t i = get_global_id(0) + 1; out[i] = in[i];\n"
    "}\n"
    "kernel void straddle(global int *out, global int *in) {\n"
    "    out[get_global_id(0)] = vload2(0, in + get_global_id(0)).x;\n"
    "}\n"
    "kernel void array(global int *out, global int *in) {\n"
    "    int own[4] = {0};\n"
    "    own[get_global_id(0) == 9 ? 4 : in[0]] = 7;\n"
    "    out[get_global_id(0)] = own[in[1]];\n"
    "}\n"
    "kernel void leave(global int *out, global int *in) {\n"
    "    out[get_global_id(0)] = 7;\n"
    "    if (get_global_id(0) >= 250) return;\n"
    "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "    out[get_global_id(0)] = 7;\n"
    "}\n"
    "kernel void part(global int *out, global int *in) {\n"
    "    for (int i = 0; i < 1 + (get_global_id(0) == 70); i++) barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "    out[get_global_id(0)] = 7;\n"
    "}\n"
    "kernel void clean(global int *out, global int *in) {\n"
    "    for (int i = 0; i < in[get_local_id(0)] + 2; i++) barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "    out[get_global_id(0)] = get_global_id(0) < 255 ? in[get_global_id(0) + 1] : 0;\n"
    "}\n"
    "#line 500\n"
    "kernel void moved(global int *out, global int *in) {\r\n"
    "    out[1 + get_global_id(0)] = 7; }\n"
    "  # 2 \"made up.cl\"\n"
    "kernel void renamed(global int *out, global int *in) { out[get_global_id(0) + 2] = 7; }\n"
    "#line 1 \"twice.cl\"\n"
    "kernel void first(global int *out, global int *in) { out[get_global_id(0) + 3] = 7; }\n"
    "#line 1\n"
    "kernel void second(global int *out, global int *in) { out[get_global_id(0) + 4] = 7; }\n";

// Runs each of the KERNELS twice. All must complete.
CHILD_TEST(runs_kernels)
{
    char *names = strdup(getenv("KERNELS")), *rest = names;
    cl_program program = harness_program(source, getenv("OPTIONS"));
    cl_mem out = harness_buffer(COUNT * sizeof(cl_int), NULL),
           in = harness_buffer(COUNT * sizeof(cl_int), NULL);
    while (rest) {
        const char *name = strsep(&rest, " ");
        cl_kernel kernel = clCreateKernel(program, name, NULL);
        SET_ARGUMENT(kernel, 0, out);
        SET_ARGUMENT(kernel, 1, in);
        for (int i = 0; i < 2; i++)
            harness_run(kernel, COUNT, GROUP);
        cl_int results[COUNT];
        harness_read(out, sizeof results, results);
        CHECK_EQUAL(results[COUNT - 1], strstr("both straddle clean", name) ? 0 : 7);
        clReleaseKernel(kernel);
    }
    clReleaseMemObject(out);
    clReleaseMemObject(in);
    clReleaseProgram(program);
    free(names);
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

// `part` may be NULL.
static void check_reports(const char *const *settings, int count, const char *part)
{
    struct harness_outcome outcome = harness_spawn("runs_kernels", settings);
    CHECK_THAT(!outcome.status && count_of(outcome.output, "weft: ") == count, "%s",
               outcome.output);
    CHECK(!strchr(outcome.output, '\033'));
    if (part)
        CHECK_CONTAINS(outcome.output, part);
    free(outcome.output);
}

TEST(a_stray_write_is_reported_once_for_its_line_and_the_program_runs_on)
{
    static const char report[] =
        "weft: stray access in kernel past: argument 0 (out), at offset 1024\n"
        "  write of 4 bytes outside a 1024-byte buffer by work-item (255, 0, 0)\n"
        "    line 1: void put(global int *out, int i) { out[i] = 7; } // \"q\\\" ?[2J ? \xc3\xa9\n";
    check_reports(CHECKED("KERNELS=past past_too"), 1, report);
    check_reports(CHECKED("KERNELS=past", "WEFT_BOUNDS=off"), 1, report);
    check_reports(CHECKED("KERNELS=past", "OPTIONS=-weft-bounds=fail -cl-opt-disable"), 1, report);
}

TEST(a_line_is_quoted_by_the_number_that_a_directive_gave_it)
{
    check_reports(CHECKED("KERNELS=moved"), 1, "line 501: out[1 + get_global_id(0)] = 7; }\n");
    check_reports(CHECKED("KERNELS=renamed"), 1, "made up.cl: kernel void renamed(");
    check_reports(CHECKED("KERNELS=second"), 1, "twice.cl\n");
}

TEST(every_kind_of_stray_access_is_found)
{
    check_reports(CHECKED("KERNELS=both"), 2, "argument 1 (in), at offset 1024\n  read of 4 bytes");
    check_reports(CHECKED("KERNELS=straddle"), 1, "at offset 1020\n  read of 8 bytes");
    check_reports(CHECKED("KERNELS=array"), 1,
                  "write of 4 bytes outside a 16-byte array by work-item (9, 0, 0)");
}

TEST(a_barrier_that_only_some_reach_is_found)
{
    check_reports(
        CHECKED("KERNELS=leave"), 1,
        "line 18: barrier(CLK_GLOBAL_MEM_FENCE);\n  in the group of work-item (192, 0, 0)");
    check_reports(CHECKED("KERNELS=part"), 1, "divergent barrier in kernel part");
    check_reports(CHECKED("KERNELS=clean"), 0, NULL);
}

static void check_suppressed(const char *rules, const char *kernels, int count, const char *part)
{
    CHECK_EQUAL(chdir(harness_scratch()), 0);
    harness_write_file("rules", rules);
    check_reports(CHECKED("WEFT_CHECK_SUPPRESSIONS=rules", kernels), count, part);
}

TEST(suppressions_silence_kernels_by_name_and_kind)
{
    check_suppressed("# theirs\r\n\n  pa*  # all three\r\nboth", "KERNELS=past part both", 0, NULL);
    check_suppressed("past\n", "KERNELS=past past_too", 1, "in kernel past_too");
    check_suppressed("stray-access: *\n", "KERNELS=past part", 1, "divergent barrier");
    check_suppressed("\n%n:past\n", "KERNELS=clean", 1, "ignoring line 2 of rules");
    check_reports(CHECKED("WEFT_CHECK_SUPPRESSIONS=none", "KERNELS=past"), 2, "No such file");
}

static void check_json(const char *kernels, const char *expression, const char *expected)
{
    free(harness_spawn("runs_kernels", CHECKED("WEFT_CHECK_JSON=found.json", kernels)).output);
    static const char script[] = "import json, sys\n"
                                 "found = json.load(open('found.json', encoding='utf-8'))\n"
                                 "print(ascii(eval(sys.argv[1])))";
    struct harness_outcome outcome =
        harness_command((const char *[]){"python3", "-c", script, expression, NULL}, NULL);
    CHECK_CONTAINS(outcome.output, expected);
    free(outcome.output);
}

TEST(processes_add_to_one_array_in_json)
{
    CHECK_EQUAL(chdir(harness_scratch()), 0);
    check_json("KERNELS=clean", "found", "[]\n");
    check_json("KERNELS=past", "found[0]['places'][0]",
               "'work_item': [255, 0, 0], 'line': 1, 'source': 'void put(global int *out, int i) "
               "{ out[i] = 7; } // \"q\\\\\" ?[2J ? \\xe9'}");
    check_json("KERNELS=part past", "[(one['kind'], one['kernel']) for one in found]",
               "[('stray-access', 'past'), ('divergent-barrier', 'part')]");
}

TEST(another_file_is_not_taken_for_the_json)
{
    CHECK_EQUAL(chdir(harness_scratch()), 0);
    harness_write_file("notes", "mine\n");
    check_reports(CHECKED("WEFT_CHECK_JSON=notes", "KERNELS=both"), 3, "something other than");
    char *notes = harness_read_file("notes");
    CHECK(!strcmp(notes, "mine\n"));
    free(notes);
}

CHILD_TEST(runs_kernels_on_a_terminal)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY), saved = dup(STDERR_FILENO);
    if (terminal < 0 || unlockpt(terminal))
        harness_abandon("there is no terminal: %m");
    dup2(open(ptsname(terminal), O_WRONLY | O_NOCTTY), STDERR_FILENO);
    test_runs_kernels();
    dup2(saved, STDERR_FILENO);
    char text[64] = "";
    CHECK(read(terminal, text, sizeof text - 1) > 0);
    puts(text);
}

TEST(a_terminal_gets_colour_unless_it_is_refused)
{
    static const char child[] = "runs_kernels_on_a_terminal";
    CHECK_EQUAL(harness_count_output(child, CHECKED("KERNELS=past", "TERM=xterm", "NO_COLOR"),
                                     "weft: \033[1;31mstray access\033[0m"),
                1);
    CHECK_EQUAL(harness_count_output(child, CHECKED("KERNELS=past", "TERM=xterm", "NO_COLOR=1"),
                                     "weft: stray access in kernel past"),
                1);
}
