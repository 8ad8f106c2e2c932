// Building, compiling and linking, with good input and bad.
#include "tests/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static cl_program from_source(const char *source)
{
    return clCreateProgramWithSource(harness_context(), 1, &source, NULL, NULL);
}

// What kernel `k` leaves in the first int of its one argument. Releases the program.
static int result_of(cl_program program)
{
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, "k", &code);
    if (!CHECK_CL(code))
        harness_abandon("%s", harness_build_log(program));
    cl_mem buffer = harness_buffer(sizeof(int), NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, 1, 1);
    int result;
    harness_read(buffer, sizeof result, &result);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    return result;
}

static void check_log(cl_program program, const char *part)
{
    char *log = harness_build_log(program);
    CHECK_CONTAINS(log, part);
    free(log);
}

static void check_rejected(const char *source, const char *options, cl_int code, const char *part)
{
    cl_program program = from_source(source);
    CHECK_CODE(clBuildProgram(program, 0, NULL, options, NULL, NULL), code);
    check_log(program, part);
    cl_build_status status;
    clGetProgramBuildInfo(program, harness_device(), CL_PROGRAM_BUILD_STATUS, sizeof status,
                          &status, NULL);
    CHECK_EQUAL(status, CL_BUILD_ERROR);
    CHECK(!clCreateKernel(program, "k", &code));
    CHECK_CODE(code, CL_INVALID_PROGRAM_EXECUTABLE);
    clReleaseProgram(program);
}

static const char answer_source[] = "kernel void k(global int *out) { *out = ANSWER; }";

TEST(clean_build_has_an_empty_log)
{
    cl_program program = harness_program(answer_source, "-D ANSWER=42");
    char *log = harness_build_log(program);
    CHECK_EQUAL(strlen(log), 0);
    free(log);
    CHECK_EQUAL(result_of(program), 42);
}

TEST(bad_source_gets_diagnostics)
{
    check_rejected("kernel void k(global int *out)\n{\n*out = missing;\n}", NULL,
                   CL_BUILD_PROGRAM_FAILURE, ":3:8: error: use of undeclared identifier 'missing'");
    check_rejected("int elsewhere(int);\nkernel void k(global int *out) { *out = elsewhere(1); }",
                   NULL, CL_BUILD_PROGRAM_FAILURE, ":2: error: undefined function 'elsewhere'");
    check_rejected("extern constant int far; kernel void k(global int *out) { *out = far; }", NULL,
                   CL_BUILD_PROGRAM_FAILURE, "undefined variable 'far'");
    check_rejected("kernel void k(void) { __asm__ volatile(\"bar.sync 0;\"); }", NULL,
                   CL_BUILD_PROGRAM_FAILURE, "inline assembly");
    check_rejected("global char huge[2000000000]; kernel void k(void) { huge[0] = 1; }",
                   "-cl-std=CL3.0", CL_BUILD_PROGRAM_FAILURE, "pass the limit");
    check_rejected("\xff\xfe"
                   "kernel",
                   NULL, CL_BUILD_PROGRAM_FAILURE, "not valid UTF-8");
}

TEST(input_past_a_limit_is_refused_with_that_limit)
{
    enum { MEBIBYTE = 1 << 20 };
    char *spaces = calloc(MEBIBYTE + 2, 1);
    memset(spaces, ' ', MEBIBYTE + 1);
    check_rejected(answer_source, spaces, CL_INVALID_BUILD_OPTIONS, "the limit is 1048576");
    check_rejected("struct big { char bytes[1 << 20]; }; kernel void k(struct big big) {}", NULL,
                   CL_BUILD_PROGRAM_FAILURE, "the limit of 1048576");
    const char *pieces[256];
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        pieces[i] = spaces;
    cl_program program =
        clCreateProgramWithSource(harness_context(), COUNT_OF(pieces), pieces, NULL, NULL);
    CHECK_CODE(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    check_log(program, "the limit is 268435456");
    clReleaseProgram(program);
    free(spaces);
}

TEST(bad_options_are_named)
{
    static const char *const cases[][2] = {
        {"-frobnicate", "'-frobnicate'"},         {"-D", "expected a macro's name"},
        {"-I \"open", "quote is not closed"},     {"-cl-std=CL9.9", "no such version"},
        {"-weft-width=3", "expected 1, 2, 4"},    {"-weft-bounds=maybe", "off, drop or fail"},
        {"-create-library", "'-create-library'"}, {"-Xclang -load -Xclang x.so", "'-Xclang'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_rejected(answer_source, cases[i][0], CL_INVALID_BUILD_OPTIONS, cases[i][1]);
}

TEST(options_split_as_applications_write_them)
{
    static const struct {
        const char *options;
        int answer;
    } cases[] = {
        {"-DANSWER", 1},
        {"\t-D ANSWER=\"3 + 4\"\r\n-w", 7},
        {"-D F(x)=#x -D ANSWER=sizeof(F(four))", 5},
        {"-DANSWER=sizeof(\\\"ab\\\")", 3},
        {"-DANSWER=' '", ' '},
        {"-DANSWER=1 -UANSWER -DANSWER=__OPENCL_C_VERSION__", 120},
        {"-DANSWER=__FAST_RELAXED_MATH__ -cl-fast-relaxed-math -cl-denorms-are-zero", 1},
        {"-DANSWER=__OPENCL_C_VERSION__ -cl-std=CL3.0 -cl-opt-disable -g", 300},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_EQUAL(result_of(harness_program(answer_source, cases[i].options)), cases[i].answer);
}

TEST(special_floats_are_constant_expressions)
{
    const char *source = "constant float table[] = {NAN, -INFINITY, HUGE_VALF, MAXFLOAT};"
                         "kernel void k(global int *out) { *out = isnan(table[*out]) + "
                         "    10 * isinf(table[*out + 1]) + 100 * (table[*out + 2] > table[3]); }";
    CHECK_EQUAL(result_of(harness_program(source, NULL)), 111);
}

TEST(mismatched_pointers_only_warn)
{
    const char *source = "kernel void k(global int *out) { global int2 *p = out; *out = p != 0; }";
    cl_program program = harness_program(source, NULL);
    check_log(program, "warning: incompatible pointer types");
    CHECK_EQUAL(result_of(program), 1);
    check_rejected(source, "-Werror", CL_BUILD_PROGRAM_FAILURE,
                   "error: incompatible pointer types");
}

TEST(source_as_people_save_it)
{
    const char *files[] = {
        "\xef\xbb\xbf#define SIX \\\r\n 6\r\n// caf\xe9 caf\xc3\xa9\r\n",
        "inline int seven(void) { return 7; }",
        "\xef\xbb\xbfkernel void k(global int *out) { *out = SIX * seven(); }\x1a"};
    size_t lengths[] = {strlen(files[0]) + 1, 0, strlen(files[2])};
    cl_program program = clCreateProgramWithSource(harness_context(), 3, files, lengths, NULL);
    CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    CHECK_EQUAL(result_of(program), 42);
}

TEST(includes_follow_the_working_directory_and_their_contents)
{
    const char *source = "#include \"value.h\"\nkernel void k(global int *out) { *out = VALUE; }";
    const char *options = "-I first -I\"d\xc3\xa9j\xc3\xa0 vu\"";
    char *home = getcwd(NULL, 0);
    CHECK(!chdir(harness_scratch()) && !mkdir("d\xc3\xa9j\xc3\xa0 vu", 0700));
    harness_write_file("d\xc3\xa9j\xc3\xa0 vu/value.h", "#define VALUE 1\n");
    CHECK_EQUAL(result_of(harness_program(source, options)), 1);
    harness_write_file("d\xc3\xa9j\xc3\xa0 vu/value.h", "#define VALUE 2\n");
    CHECK_EQUAL(result_of(harness_program(source, options)), 2);
    // A file appears earlier on the path.
    CHECK(!mkdir("first", 0700));
    harness_write_file("first/value.h", "#define VALUE 3\n");
    CHECK_EQUAL(result_of(harness_program(source, options)), 3);
    CHECK(!mkdir("other", 0700) && !chdir("other"));
    check_rejected(source, options, CL_BUILD_PROGRAM_FAILURE, "'value.h' file not found");
    harness_write_file("value.h", "#define VALUE 4\n");
    harness_write_file("opencl-c-base.h", "#error not the compiler's own\n");
    CHECK_EQUAL(result_of(harness_program(source, options)), 4);
    CHECK(!chdir(home));
    free(home);
}

static cl_program compiled(const char *source)
{
    cl_program program = from_source(source);
    CHECK_CL(clCompileProgram(program, 0, NULL, "-cl-std=CL3.0", 0, NULL, NULL, NULL, NULL));
    return program;
}

// Releases the inputs.
static cl_program linked(const char *options, cl_uint count, cl_program *inputs, cl_int expected)
{
    cl_int code;
    cl_program program =
        clLinkProgram(harness_context(), 0, NULL, options, count, inputs, NULL, NULL, &code);
    CHECK_CODE(code, expected);
    for (cl_uint i = 0; i < count; i++)
        clReleaseProgram(inputs[i]);
    return program;
}

static unsigned char *binary_of(cl_program program, size_t *size)
{
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL));
    unsigned char *binary = malloc(*size);
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    return binary;
}

static cl_program from_binary(const unsigned char *binary, size_t size, cl_int expected)
{
    cl_device_id device = harness_device();
    cl_int code, status;
    cl_program program =
        clCreateProgramWithBinary(harness_context(), 1, &device, &size, &binary, &status, &code);
    CHECK_CODE(code, expected);
    CHECK_CODE(status, expected);
    return program;
}

// Releases the program.
static cl_program through_binary(cl_program program, cl_program_binary_type expected)
{
    size_t size;
    unsigned char *binary = binary_of(program, &size);
    clReleaseProgram(program);
    program = from_binary(binary, size, CL_SUCCESS);
    free(binary);
    cl_program_binary_type type;
    clGetProgramBuildInfo(program, harness_device(), CL_PROGRAM_BINARY_TYPE, sizeof type, &type,
                          NULL);
    CHECK_EQUAL(type, expected);
    return program;
}

TEST(objects_and_libraries_link_through_binaries)
{
    cl_program parts[] = {
        compiled("global int base = 30; static int own(void) { return 2; }"
                 "int two(void) { return own(); }"),
        compiled("static int own(void) { return 10; } kernel void add(global int *out) "
                 "{ *out += own(); }")};
    cl_program inputs[] = {
        through_binary(
            compiled("extern global int base; int two(void);"
                     "kernel void add(global int *);"
                     "kernel void k(global int *out) { *out = base + two(); add(out); }"),
            CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT),
        through_binary(linked("-create-library", 2, parts, CL_SUCCESS),
                       CL_PROGRAM_BINARY_TYPE_LIBRARY)};
    cl_program program =
        through_binary(linked(NULL, 2, inputs, CL_SUCCESS), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    // Other options than before, so that the compiler itself reads the binary.
    CHECK_CL(clBuildProgram(program, 0, NULL, "-w", NULL, NULL));
    CHECK_EQUAL(result_of(program), 42);
}

TEST(links_that_fail)
{
    cl_program twice[] = {compiled("int f(void) { return 1; }"),
                          compiled("int f(void) { return 2; }")};
    cl_program program = linked(NULL, 2, twice, CL_LINK_PROGRAM_FAILURE);
    check_log(program, "multiply defined");
    clReleaseProgram(program);
    program = compiled("int f(void); kernel void k(global int *out) { *out = f(); }");
    program = linked(NULL, 1, &program, CL_LINK_PROGRAM_FAILURE);
    check_log(program, "undefined function 'f'");
    clReleaseProgram(program);
    program = compiled("");
    CHECK(!linked("-enable-link-options", 1, &program, CL_INVALID_LINKER_OPTIONS));
    program = from_source("kernel void k(void) {}");
    CHECK(!linked(NULL, 1, &program, CL_INVALID_OPERATION));
}

TEST(embedded_headers_come_first_and_include_each_other)
{
    cl_program headers[] = {from_source("#include \"../b.h\"\n#define A (B + 2)"),
                            from_source("#define B 40"), from_source("#error second of its name")};
    const char *names[] = {"folder/a.h", "b.h", "b.h"};
    cl_program program =
        from_source("#include <folder/a.h>\nkernel void k(global int *out) { *out = A; }");
    CHECK_CL(clCompileProgram(program, 0, NULL, NULL, 3, headers, names, NULL, NULL));
    CHECK_EQUAL(result_of(linked(NULL, 1, &program, CL_SUCCESS)), 42);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        clReleaseProgram(headers[i]);
}

TEST(damaged_binaries_are_refused)
{
    cl_program program = harness_program(answer_source, "-DANSWER=5");
    size_t size;
    unsigned char *binary = binary_of(program, &size);
    for (size_t i = 0; i < size; i += i < 64 ? 1 : 97) {
        binary[i] ^= 0x10;
        CHECK(!from_binary(binary, size, CL_INVALID_BINARY));
        binary[i] ^= 0x10;
        CHECK(!from_binary(binary, i, i ? CL_INVALID_BINARY : CL_INVALID_VALUE));
    }
    free(binary);
    clReleaseProgram(program);
}

CHILD_TEST(fails_in_a_binary)
{
    cl_program program = harness_program("kernel void k(global int *out)\r\n"
                                         "{\r\n"
                                         "\tout[5] = 1; // too far\r\n"
                                         "}",
                                         "-weft-bounds=fail");
    program = through_binary(program, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    CHECK_CL(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = harness_buffer(sizeof(int), NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    CHECK_CL(clEnqueueTask(harness_queue(), kernel, 0, NULL, NULL));
    CHECK_CL(clFinish(harness_queue()));
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

TEST(a_binary_keeps_its_bounds_mode_and_reports_quote_its_source)
{
    struct harness_outcome outcome = harness_spawn("fails_in_a_binary", NULL);
    CHECK_EQUAL(outcome.status, 0);
    CHECK_CONTAINS(outcome.output, "line 3: out[5] = 1; // too far\n");
    free(outcome.output);
}

// The file was made from saved_binary.cl when the format was new. Never make it again.
TEST(a_binary_of_the_first_format_still_runs)
{
    char *digits = harness_read_file(WEFT_SOURCE_DIR "/tests/api/saved_binary.hex");
    unsigned char *binary = malloc(strlen(digits));
    size_t size = 0;
    char *end;
    for (char *next = digits; binary[size] = strtoul(next, &end, 16), end != next; next = end)
        size++;
    cl_program program = from_binary(binary, size, CL_SUCCESS);
    CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    CHECK_EQUAL(result_of(program), 1234);
    free(binary);
    free(digits);
}

static void CL_CALLBACK note_status(cl_program program, void *status)
{
    clGetProgramBuildInfo(program, harness_device(), CL_PROGRAM_BUILD_STATUS,
                          sizeof(cl_build_status), status, NULL);
}

TEST(building_again_waits_for_kernels_to_go)
{
    cl_program program = from_source(answer_source);
    cl_build_status status = CL_BUILD_NONE;
    CHECK_CODE(clBuildProgram(program, 0, NULL, NULL, note_status, &status),
               CL_BUILD_PROGRAM_FAILURE);
    CHECK_EQUAL(status, CL_BUILD_ERROR);
    CHECK_CL(clBuildProgram(program, 0, NULL, "-DANSWER=1", note_status, &status));
    CHECK_EQUAL(status, CL_BUILD_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    CHECK_CODE(clBuildProgram(program, 0, NULL, "-DANSWER=2", NULL, NULL), CL_INVALID_OPERATION);
    clReleaseKernel(kernel);
    CHECK_CL(clBuildProgram(program, 0, NULL, "-DANSWER=2", NULL, NULL));
    CHECK_EQUAL(result_of(program), 2);
}

TEST(variables_are_shared_by_kernels_and_not_by_programs)
{
    const char *source =
        "typedef struct { char tag; global int *target; float4 scale; global void *none; } link;"
        "global int counts[4] = {10, 20, 30, 40}, zeros[1000];"
        "global link first = {'x', &counts[2], (float4)(1, 2, 3, 4)};"
        "constant char *constant words[] = {\"one\", \"three\"};"
        "constant short table[] = {5, 6}; constant short *global kept;"
        "kernel void step(void) { static global int calls = 100; zeros[999] = ++calls;"
        "    *first.target += first.scale.z; kept = table + 1; }"
        "kernel void k(global int *out) { *out = counts[2] + zeros[999] + words[1][2] + *kept"
        "    + 1000 * (kept == table + 1); }";
    for (int steps = 1; steps <= 2; steps++) {
        cl_program program = harness_program(source, "-cl-std=CL3.0");
        cl_kernel step = clCreateKernel(program, "step", NULL);
        for (int i = 0; i < steps; i++)
            harness_run(step, 1, 1);
        clReleaseKernel(step);
        CHECK_EQUAL(result_of(program), 30 + 3 * steps + 100 + steps + 'r' + 6 + 1000);
    }
}

TEST(every_shard_of_a_large_program_runs)
{
    enum { KERNELS = 1100 };
    char *source;
    size_t size;
    FILE *text = open_memstream(&source, &size);
    fputs("constant int base[] = {7, 1}; int shared(int n) { return base[n < 0] * n; }\n", text);
    for (int i = 0; i < KERNELS; i++)
        fprintf(text, "kernel void k%d(global int *out) { *out = shared(%d); }\n", i, i);
    fclose(text);
    cl_program program = harness_program(source, NULL);
    cl_mem buffer = harness_buffer(sizeof(int), NULL);
    static const int chosen[] = {0, 127, 128, 1023, 1024, KERNELS - 1};
    for (size_t i = 0; i < COUNT_OF(chosen); i++) {
        char name[16];
        snprintf(name, sizeof name, "k%d", chosen[i]);
        cl_kernel kernel = clCreateKernel(program, name, NULL);
        SET_ARGUMENT(kernel, 0, buffer);
        harness_run(kernel, 1, 1);
        int result;
        harness_read(buffer, sizeof result, &result);
        CHECK_EQUAL(result, 7 * chosen[i]);
        clReleaseKernel(kernel);
    }
    clReleaseMemObject(buffer);
    clReleaseProgram(program);
    free(source);
}

TEST(functions_may_have_the_c_librarys_names)
{
    const char *source =
        "__attribute__((noinline)) void memset(global int *out) { *out += 1; }"
        "__attribute__((noinline)) int weft_run(global int *out) { return *out + 40; }"
        "kernel void k(global int *out) { int big[4096] = {0}; big[*out + 1] = 1; memset(out);"
        "    *out = weft_run(out) + big[*out] + big[*out + 9]; }";
    CHECK_EQUAL(result_of(harness_program(source, NULL)), 42);
    CHECK_EQUAL(result_of(harness_program(source, "-cl-opt-disable")), 42);
}

// One compiler process makes them all, and must remember nothing of an earlier program's types.
TEST(structs_of_successive_programs_keep_their_own_layout)
{
    static const char source[] = "typedef struct { int values[N]; } record;\n"
                                 "kernel void k(global int *out) {\n"
                                 "    local record first, second;\n"
                                 "    for (int i = out[0]; i < N; i++)\n"
                                 "        first.values[i] = 1, second.values[i] = 0;\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    int sum = 0;\n"
                                 "    for (int i = out[0]; i < N; i++)\n"
                                 "        sum += first.values[i] + 2 * second.values[i];\n"
                                 "    out[0] = sum;\n"
                                 "}\n";
    for (int size = 100; size < 1000; size += 20) {
        char options[32];
        snprintf(options, sizeof options, "-DN=%d", size);
        CHECK_EQUAL(result_of(harness_program(source, options)), size);
    }
}
