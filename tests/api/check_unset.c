// WEFT_CHECK finds uninitialised values: docs/check_unset.md.
#include "tests/harness/harness.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define KERNELS_PATH WEFT_SOURCE_DIR "/tests/api/check_unset.cl"
#define MODULE_PATH WEFT_BUILD_DIR "/tests/api/check_unset.spv"
#define HEADING "weft: uninitialised value in kernel "

enum { GLOBAL = 128, LOCAL = 64, SIZE = GLOBAL * sizeof(int), TEXT_SIZE = 256 };

static cl_mem new_buffer(cl_mem_flags flags, void *host)
{
    cl_int code;
    cl_mem buffer = clCreateBuffer(harness_context(), flags, SIZE, host, &code);
    CHECK_CL(code);
    return buffer;
}

// ---- Kernels

static void run_each_kernel(cl_program program)
{
    int numbers[GLOBAL];
    for (int i = 0; i < GLOBAL; i++)
        numbers[i] = i;
    cl_kernel kernels[64];
    cl_uint count = 0;
    CHECK_CL(clCreateKernelsInProgram(program, COUNT_OF(kernels), kernels, &count));
    for (cl_uint i = 0; i < count; i++) {
        cl_mem buffers[] = {new_buffer(0, NULL), harness_buffer(SIZE, numbers),
                            new_buffer(0, NULL)};
        for (cl_uint j = 0; j < COUNT_OF(buffers); j++)
            SET_ARGUMENT(kernels[i], j, buffers[j]);
        harness_set_argument(kernels[i], 3, LOCAL * sizeof(int), NULL);
        harness_run(kernels[i], GLOBAL, LOCAL);
        for (cl_uint j = 0; j < COUNT_OF(buffers); j++)
            CHECK_CL(clReleaseMemObject(buffers[j]));
        CHECK_CL(clReleaseKernel(kernels[i]));
    }
    CHECK_CL(clReleaseProgram(program));
}

CHILD_TEST(run_source)
{
    char *source = harness_read_file(KERNELS_PATH);
    run_each_kernel(harness_program(source, getenv("OPTIONS")));
    free(source);
}

static cl_program load_module(const char *path)
{
    struct stat status = {0};
    CHECK(!stat(path, &status));
    char *module = harness_read_file(path);
    cl_program program = clCreateProgramWithIL(harness_context(), module, status.st_size, NULL);
    free(module);
    CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

CHILD_TEST(run_module)
{
    run_each_kernel(load_module(MODULE_PATH));
}

static int count_in(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

// Crosses out the reports that start with `start`, and have this line unless it is 0.
static bool take_reports(char *output, const char *start, int line)
{
    bool is_found = false;
    for (char *report = output; (report = strstr(report, start + 1)); report++) {
        const char *place = strstr(report, "    line ");
        if (!line || (place && strtol(place + strlen("    line "), NULL, 10) == line)) {
            report[-1] = '-';
            is_found = true;
        }
    }
    return is_found;
}

static const char *words_for(const char *use)
{
    return !strcmp(use, "store")    ? "stored to global memory"
           : !strcmp(use, "branch") ? "decides a branch"
                                    : "decides an address";
}

// The findings are exactly those that the kernels' comments announce. The module, which takes no
// options, has neither lines nor names.
static void check_findings(const char *child, const char *options)
{
    struct harness_outcome outcome =
        harness_spawn(child, (const char *[]){"WEFT_CHECK=1", options, NULL});
    CHECK_THAT(outcome.status == 0, "%s", outcome.output);
    char *source = harness_read_file(KERNELS_PATH), *rest = source, kernel[64] = "";
    int number = 0;
    for (const char *line; number++, (line = strsep(&rest, "\n"));) {
        char use[16], origin[64], start[TEXT_SIZE];
        (void)sscanf(line, "KERNEL(%63[a-z_])", kernel);
        if (!strstr(line, "//! ") ||
            sscanf(strstr(line, "//! "), "//! %15[a-z]: %63[^\n]", use, origin) != 2)
            continue;
        (void)snprintf(start, sizeof start, HEADING "%s, from %s\n  %s", kernel, origin,
                       words_for(use));
        if (!options)
            (void)snprintf(start, sizeof start, HEADING "%s,", kernel);
        CHECK_THAT(take_reports(outcome.output, start, options ? number : 0), "line %d lacks: %s",
                   number, start);
    }
    for (const char *extra = outcome.output; (extra = strstr(extra, HEADING)); extra++)
        CHECK_THAT(false, "a false alarm: %.240s", extra);
    free(source);
    free(outcome.output);
}

TEST(each_use_is_found_and_nothing_else)
{
    check_findings("run_source", "OPTIONS=-cl-std=CL3.0");
}

TEST(the_same_holds_one_work_item_at_a_time)
{
    check_findings("run_source", "OPTIONS=-cl-std=CL3.0 -weft-width=1");
}

TEST(the_same_holds_in_the_widest_code)
{
    check_findings("run_source", "OPTIONS=-cl-std=CL3.0 -weft-width=32");
}

TEST(the_same_holds_for_a_debugger)
{
    check_findings("run_source", "OPTIONS=-cl-std=CL3.0 -g");
}

TEST(the_same_holds_for_spirv)
{
    check_findings("run_module", NULL);
}

// What an optimiser leaves of `int x; if (n) x = n; *out = x;`.
static const char undefined_module[] =
    "OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL\n"
    "OpEntryPoint Kernel %k \"k\"\n"
    "%void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 0\n"
    "%pointer = OpTypePointer CrossWorkgroup %int %type = OpTypeFunction %void %pointer %int\n"
    "%zero = OpConstant %int 0 %undefined = OpUndef %int\n"
    "%k = OpFunction %void None %type\n"
    "%out = OpFunctionParameter %pointer %n = OpFunctionParameter %int\n"
    "%start = OpLabel %is_given = OpINotEqual %bool %n %zero\n"
    "OpBranchConditional %is_given %given %end %given = OpLabel OpBranch %end\n"
    "%end = OpLabel %x = OpPhi %int %undefined %start %n %given OpStore %out %x\n"
    "OpReturn OpFunctionEnd\n";

CHILD_TEST(store_what_may_be_undefined)
{
    char text[PATH_MAX], binary[PATH_MAX];
    (void)snprintf(text, sizeof text, "%s/undefined.spvasm", harness_scratch());
    (void)snprintf(binary, sizeof binary, "%s/undefined.spv", harness_scratch());
    harness_write_file(text, undefined_module);
    struct harness_outcome outcome = harness_command(
        (const char *[]){"spirv-as", "--target-env", "spv1.0", text, "-o", binary, NULL}, NULL);
    CHECK_THAT(outcome.status == 0, "%s", outcome.output);
    free(outcome.output);
    cl_program program = load_module(binary);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem out = harness_buffer(sizeof(int), &(int){7});
    int given = getenv("GIVEN") != NULL, result;
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, given);
    harness_run(kernel, 1, 1);
    harness_read(out, sizeof result, &result);
    CHECK_EQUAL(result, given);
    CHECK_CL(clReleaseMemObject(out));
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clReleaseProgram(program));
}

TEST(an_undefined_operand_is_unset)
{
    const char *child = "store_what_may_be_undefined";
    CHECK_EQUAL(harness_count_output(child, (const char *[]){"WEFT_CHECK=1", NULL}, HEADING), 1);
    CHECK_EQUAL(
        harness_count_output(child, (const char *[]){"WEFT_CHECK=1", "GIVEN=1", NULL}, HEADING), 0);
}

TEST(a_report_names_the_work_item_and_quotes_the_declaration)
{
    const char *settings[] = {"WEFT_CHECK=1", "OPTIONS=-cl-std=CL3.0", NULL};
    struct harness_outcome outcome = harness_spawn("run_source", settings);
    CHECK_CONTAINS(outcome.output, HEADING "stored, from private variable x\n"
                                           "  stored to global memory by work-item (77, 0, 0)\n");
    CHECK_CONTAINS(outcome.output, "variable x\n  declared\n    line 18: int x;\n");
    free(outcome.output);
}

TEST(nothing_is_reported_unless_asked)
{
    const char *settings[] = {"WEFT_CHECK", "WEFT_BOUNDS=drop", "OPTIONS=-cl-std=CL3.0", NULL};
    CHECK_EQUAL(harness_count_output("run_source", settings, "uninitialised"), 0);
}

// ---- Commands

// Each is a kernel of its own, since a line is reported once.
static void read_bytes(const char *name, cl_mem buffer, size_t first, size_t count)
{
    char source[TEXT_SIZE];
    (void)snprintf(source, sizeof source,
                   "kernel void %s(global uchar *out, constant uchar *in)\n"
                   "{ out[get_global_id(0)] = in[get_global_id(0) + %zu] + 1; }",
                   name, first);
    cl_kernel kernel = harness_kernel(source, name, NULL);
    cl_mem out = new_buffer(0, NULL);
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, buffer);
    harness_run(kernel, count, 0);
    CHECK_CL(clReleaseMemObject(out));
    CHECK_CL(clReleaseKernel(kernel));
}

// Just the bytes first <= i < end are set. Releases the buffer.
static void probe(const char *name, cl_mem buffer, size_t first, size_t end)
{
    char full[64];
    (void)snprintf(full, sizeof full, "set_%s", name);
    read_bytes(full, buffer, first, end - first);
    (void)snprintf(full, sizeof full, "unset_before_%s", name);
    if (first)
        read_bytes(full, buffer, first - 1, 1);
    (void)snprintf(full, sizeof full, "unset_after_%s", name);
    if (end < SIZE)
        read_bytes(full, buffer, end, 1);
    CHECK_CL(clReleaseMemObject(buffer));
}

static cl_mem written(size_t first, size_t end)
{
    static const char zeros[SIZE];
    cl_mem buffer = new_buffer(0, NULL);
    CHECK_CL(clEnqueueWriteBuffer(harness_queue(), buffer, true, first, end - first, zeros, 0, NULL,
                                  NULL));
    return buffer;
}

static cl_mem mapped(cl_mem buffer, cl_map_flags flags, size_t first, size_t end)
{
    cl_command_queue queue = harness_queue();
    void *bytes =
        clEnqueueMapBuffer(queue, buffer, true, flags, first, end - first, 0, NULL, NULL, NULL);
    CHECK_CL(clEnqueueUnmapMemObject(queue, buffer, bytes, 0, NULL, NULL));
    return buffer;
}

// The kernel sets the bytes of its argument from 2 up to 66.
static void run_writer(cl_mem buffer)
{
    cl_kernel kernel = harness_kernel(
        "kernel void k(global short *out) { out[get_global_id(0) + 1] = 1; }", "k", NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, 32, 0);
    CHECK_CL(clReleaseKernel(kernel));
}

enum { PARTLY_SET_BUFFERS = 7 };

CHILD_TEST(probe_partly_set_buffers)
{
    cl_command_queue queue = harness_queue();
    CHECK_CL(clReleaseMemObject(written(0, SIZE))); // the next one gets its memory
    probe("write", written(3, 101), 3, 101);

    cl_mem buffer = new_buffer(0, NULL);
    CHECK_CL(clEnqueueFillBuffer(queue, buffer, "ab", 2, 34, 64, 0, NULL, NULL));
    probe("fill", buffer, 34, 98);

    cl_mem source = written(9, 80);
    buffer = written(0, SIZE);
    CHECK_CL(clEnqueueCopyBuffer(queue, source, buffer, 2, 5, 200, 0, NULL, NULL));
    probe("copy", buffer, 12, 83);

    buffer = new_buffer(0, NULL);
    CHECK_CL(clEnqueueCopyBufferRect(queue, source, buffer, (size_t[]){0, 0, 0},
                                     (size_t[]){1, 0, 0}, (size_t[]){30, 3, 1}, 32, 0, 64, 0, 0,
                                     NULL, NULL));
    probe("rows", buffer, 129, 145);
    CHECK_CL(clReleaseMemObject(source));

    buffer = mapped(new_buffer(CL_MEM_ALLOC_HOST_PTR, NULL), CL_MAP_READ, 0, SIZE);
    probe("map", mapped(buffer, CL_MAP_WRITE, 7, 9), 7, 9);

    run_writer(buffer = new_buffer(0, NULL));
    probe("kernel", buffer, 2, 66);

    buffer = new_buffer(0, NULL);
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){256, 128}, NULL);
    run_writer(part);
    CHECK_CL(clReleaseMemObject(part));
    probe("sub_buffer", buffer, 258, 322);
}

TEST(commands_set_exactly_their_bytes)
{
    struct harness_outcome outcome =
        harness_spawn("probe_partly_set_buffers", (const char *[]){"WEFT_CHECK=1", NULL});
    CHECK_THAT(outcome.status == 0 && !strstr(outcome.output, HEADING "set_") &&
                   count_in(outcome.output, HEADING "unset_") == 2 * PARTLY_SET_BUFFERS,
               "%s", outcome.output);
    free(outcome.output);
}

static void do_nothing(void *arguments)
{
    (void)arguments;
}

// One launch leaves the buffer's address in another, and the next writes through that.
static cl_mem written_through_its_address(void)
{
    static const char source[] =
        "kernel void leave(global ulong *note, global int *out) { *note = (ulong)out; }\n"
        "kernel void use(global ulong *note) { ((global int *)*note)[get_global_id(0)] = 1; }";
    cl_kernel leave = harness_kernel(source, "leave", NULL),
              use = harness_kernel(source, "use", NULL);
    cl_mem note = new_buffer(0, NULL), buffer = new_buffer(0, NULL);
    SET_ARGUMENT(leave, 0, note);
    SET_ARGUMENT(leave, 1, buffer);
    SET_ARGUMENT(use, 0, note);
    harness_run(leave, 1, 0);
    harness_run(use, GLOBAL, 0);
    CHECK_CL(clReleaseMemObject(note));
    CHECK_CL(clReleaseKernel(leave));
    CHECK_CL(clReleaseKernel(use));
    return buffer;
}

CHILD_TEST(probe_memory_that_is_written_unseen)
{
    static char host[SIZE];
    cl_context context = harness_context();
    probe("host_pointer", new_buffer(CL_MEM_USE_HOST_PTR, host), 0, SIZE);
    probe("contents", new_buffer(CL_MEM_COPY_HOST_PTR, host), 0, SIZE);

    probe("address", written_through_its_address(), 0, SIZE);

    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    probe("shared", new_buffer(CL_MEM_USE_HOST_PTR, shared), 0, SIZE);
    clSVMFree(context, shared);

    cl_mem buffer = new_buffer(CL_MEM_READ_ONLY, NULL);
    CHECK_CL(clEnqueueNativeKernel(harness_queue(), do_nothing, (void *)&buffer, sizeof(cl_mem), 1,
                                   &buffer, (const void *[]){(void *)&buffer}, 0, NULL, NULL));
    probe("native_kernel", buffer, 0, SIZE);

    buffer = new_buffer(0, NULL);
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, GLOBAL, .buffer = buffer};
    CHECK_CL(clReleaseMemObject(
        clCreateImage(context, 0, &(cl_image_format){CL_R, CL_SIGNED_INT32}, &shape, NULL, NULL)));
    probe("image", buffer, 0, SIZE);
}

TEST(memory_that_is_written_unseen_counts_as_set)
{
    struct harness_outcome outcome = harness_spawn("probe_memory_that_is_written_unseen",
                                                   (const char *[]){"WEFT_CHECK=1", NULL});
    CHECK_THAT(outcome.status == 0 && !strstr(outcome.output, HEADING), "%s", outcome.output);
    free(outcome.output);
}
