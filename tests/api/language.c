// Source that other drivers accept, though clang alone would not, and C++ for OpenCL.
#include "tests/harness/harness.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 256, GROUP = 64 };

static cl_program from_source(const char *source)
{
    return clCreateProgramWithSource(harness_context(), 1, &source, NULL, NULL);
}

// The kernel must turn each element, which starts as its index, into that plus `added`. Releases
// the program.
static void check_adds(cl_program program, const char *name, int added, const char *label)
{
    int values[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        values[i] = i;
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_mem buffer = harness_buffer(sizeof values, values);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, ITEMS, GROUP);
    harness_read(buffer, sizeof values, values);
    int i = 0;
    while (i < ITEMS - 1 && values[i] == i + added)
        i++;
    CHECK_THAT(values[i] == i + added, "element %d is %d after: %s", i, values[i], label);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

// `statements` must add `added` to `n`.
static void check_source(const char *options, const char *declarations, const char *statements,
                         int added)
{
    char source[2048];
    snprintf(source, sizeof source,
             "%s\nkernel void k(global int *data) {"
             "int n = data[get_global_id(0)]; %s; data[get_global_id(0)] = n; }",
             declarations, statements);
    check_adds(harness_program(source, options), "k", added, source);
}

static void check_cxx(const char *declarations, const char *statements, int added)
{
    static const char *const options[] = {"-cl-std=CLC++", "-cl-std=CLC++2021", "-cl-std=CLC++ -g"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        check_source(options[i], declarations, statements, added);
}

static void check_rejected(const char *source, const char *options, const char *part)
{
    cl_program program = from_source(source);
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS);
    char *log = harness_build_log(program);
    CHECK_CONTAINS(log, part);
    free(log);
    clReleaseProgram(program);
}

TEST(what_clang_has_made_errors_only_warns)
{
    check_source(NULL, "", "n += 3 < n + 9 <= 1", 1);
    check_source(NULL, "twice(int x) { const two = 2; return two * x; }", "n += twice(2)", 4);
    check_source(NULL, "", "ulong address = data; global int *p = address; n += p == data", 1);
    check_source(NULL, "void add(int *p) { return ++*p; } int none(int x) { return; }",
                 "add(&n); none(n)", 1);
    check_source(NULL, "int ends(int x) { if (x) return 2; }", "ends(0); n += ends(1)", 2);
}

TEST(those_warnings_are_errors_only_while_werror_holds)
{
    static const char *const lenient[] = {"-Werror -w", "-w -Werror", "-Werror -Wno-error"};
    for (size_t i = 0; i < COUNT_OF(lenient); i++)
        check_source(lenient[i], "", "global float *p = data; n += 3 < n + 9 <= 1", 1);
    check_rejected("kernel void k(global int *data) { global float *p = data; }",
                   "-Wno-error -Werror", "incompatible pointer types");
}

TEST(half_needs_no_pragma)
{
    check_source("-Werror", "half twice(half x) { return x * 2.0h; }",
                 "half4 v = 1.5h; half a[2] = {v.x}; n += twice(fabs(*a))", 3);
    check_source("-Werror", "", "half h = intel_sub_group_shuffle((half)2, 0u); n += h", 2);
}

TEST(empty_assembly_keeps_its_operands)
{
    check_source(NULL, "", "__asm__(\"\"); __asm__ volatile(\" \\n\\t\" ::: \"memory\"); n++", 1);
    check_source(NULL, "",
                 "float4 f = 2; long l = 3; global int *p = data;"
                 "__asm__ volatile(\"\" : \"+r\"(f), \"+m\"(n), \"+r\"(l), \"+r\"(p) : \"r\"(1));"
                 "__asm__(\"\" : \"+rm\"(n) :: \"memory\"); n += f.w + l + (p == data)",
                 6);
    check_source(NULL, "",
                 "ulong p; __asm__(\"\" : \"=r\"(p) : \"0\"(data)); n += p == (ulong)data", 1);
}

TEST(dead_code_may_name_what_the_device_lacks)
{
    static const char declarations[] = "int absent(int); extern constant int table[];"
                                       "int on_gpu(void) { return 0; }"
                                       "int pick(int gpu, int x) { return gpu ? absent(x) : x; }";
    static const char *const options[] = {"", "-cl-opt-disable"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        check_source(options[i], declarations,
                     "int count = 0; for (int i = 0; i < count; i++) n += absent(table[i]);"
                     "if (on_gpu()) __asm__ volatile(\"mov.u32 %0, %%laneid;\" : \"=r\"(n));"
                     "n += pick(0, 5)",
                     5);
    check_rejected("int dead(void), live(void);"
                   "kernel void k(global int *p) { int no = 0; *p = no ? dead() : live(); }",
                   NULL, "undefined function 'live'");
}

TEST(a_kernel_may_have_the_name_of_a_builtin_that_it_calls)
{
    static const char *const calls[][2] = {
        {"dot", "dot(1.0f, 2.0f)"},
        {"sqrt", "sqrt(4.0f)"},
        {"select", "select(1, 2, 1)"},
        {"barrier", "(barrier(CLK_LOCAL_MEM_FENCE), 2)"},
        {"min", "min(2, 3)"},
        {"convert_int", "convert_int(2.5f)"},
        {"fma", "fma(1.0f, 1.0f, 1.0f)"},
        {"memcpy", "2"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(calls); i++) {
        char source[256];
        snprintf(source, sizeof source,
                 "kernel void %s(global int *data) { data[get_global_id(0)] += %s; }",
                 calls[i / 2][0], calls[i / 2][1]);
        check_adds(harness_program(source, i % 2 ? "-cl-std=CLC++" : ""), calls[i / 2][0], 2,
                   source);
    }
}

TEST(intels_options_name_the_source_and_its_language)
{
    check_source("-x cl -s \"my k\xc3\xa9rnel.cl\"", "", "n += sizeof __FILE__ + __LINE__", 16);
    check_source("-g -s /nowhere/k.cl -xcl", "", "n++", 1);
    check_rejected("\n#error here", "-s 'a\\b.cl'", "a\\b.cl:2:2: error: here");
    check_rejected("", "-x spir", "expected cl");
    check_rejected("", "-s", "expected a file's name");
}

TEST(cxx_has_the_version_that_the_device_gives)
{
    cl_version version;
    CHECK_CL(clGetDeviceInfo(harness_device(), CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT,
                             sizeof version, &version, NULL));
    CHECK_EQUAL(version, CL_MAKE_VERSION(1, 0, 0));
    check_source("-cl-std=CLC++ -Wall -Werror", "", "n += __OPENCL_CPP_VERSION__", 100);
    check_source("-cl-std=CLC++1.0", "", "n += __OPENCL_CPP_VERSION__", 100);
    check_source("-cl-std=CLC++2021", "", "n += __OPENCL_CPP_VERSION__", 202100);
}

TEST(cxx_has_templates_lambdas_and_references)
{
    check_cxx("namespace ops { template <int N, class F> void repeat(F f)"
              "{ if constexpr (N) { f(N); repeat<N - 1>(f); } } }"
              "struct undo { int &n; ~undo() { n--; } };",
              "{ undo last{n}; ops::repeat<3>([&](auto i) { n += i; }); }", 5);
    check_cxx("struct tile { local int *cells;"
              "    int &operator[](int i) { barrier(CLK_LOCAL_MEM_FENCE); return cells[i]; } };",
              "local int cells[64]; tile t{cells}; t[n % 64] = n; n = t[(n % 64) ^ 1] ^ 1", 0);
    const char *source = "kernel void k(global int &first) { (&first)[get_global_id(0)] += 7; }";
    check_adds(harness_program(source, "-cl-std=CLC++"), "k", 7, source);
}

TEST(cxx_has_virtual_bases)
{
    check_cxx(
        "struct top { int t = 1; }; struct left : virtual top {}; struct right : virtual top {};"
        "struct bottom : left, right {}; int bump(right &r) { return ++r.t; }",
        "bottom b; bump(b); n += static_cast<left &>(b).t", 2);
}

TEST(cxx_overloads_hide_no_builtin)
{
    check_cxx("struct pair { float x, y; };"
              "float length(pair p) { return length(float2{p.x, p.y}); }"
              "template <class T> T max(T a, T b, T c) { return max(a, max(b, c)); }"
              "int min(int, int) { return 100; }",
              "n += round(length(pair{3, 4})) + max(1, 3, 2) + min(1, 2) + min(2L, 3L)", 110);
}

TEST(cxx_has_placement_new)
{
    static const char statements[] =
        "alignas(box) char room[3 * sizeof(box)]; box *one = new (room) box(n);"
        "box *more = new (one + 1) box[2]; n = one->value + more[1].value";
    check_cxx("struct box { int value; box(int value = 4) : value(value) {} };", statements, 4);
    check_cxx("struct box { int value; box(int value = 4) : value(value) {} };"
              "void *operator new(size_t, void *place) { return place; }",
              statements, 4);
}

TEST(cxx_initialises_a_static_local_once)
{
    check_cxx("int calls; struct once { int value; once() : value(10 * ++calls) {} ~once() {} };"
              "inline int get() { static const once object; return object.value; }",
              "n += get() + get() + calls", 21);
}

#define COUNTER "struct counter { int id; counter(int &last) : id(++last) {} ~counter() {} };"

TEST(cxx_constructs_program_scope_objects_in_order)
{
    check_cxx(COUNTER "int last; const counter first(last); counter rest[] = {last, last};"
                      "float root = sqrt(16.0f);"
                      "template <int N> int squared = N * (int)fabs((float)N);",
              "n += 100 * first.id + 10 * rest[1].id + last + root + squared<3>", 146);
}

TEST(cxx_constructors_survive_links_and_binaries)
{
    cl_program parts[] = {
        from_source(COUNTER "int last; counter one(last);"),
        from_source(COUNTER "extern int last; counter two(last);"
                            "kernel void k(global int *data) { data[get_global_id(0)] += last; }")};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        CHECK_CL(clCompileProgram(parts[i], 0, NULL, "-cl-std=CLC++", 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(harness_context(), 0, NULL, NULL, 2, parts, NULL, NULL, NULL);
    size_t size, kernels;
    cl_bool has_constructors;
    CHECK_CL(clGetProgramInfo(linked, CL_PROGRAM_NUM_KERNELS, sizeof kernels, &kernels, NULL));
    CHECK_CL(clGetProgramInfo(linked, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT,
                              sizeof has_constructors, &has_constructors, NULL));
    CHECK(kernels == 1 && has_constructors);
    CHECK_CL(clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CHECK_CL(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    check_adds(linked, "k", 2, "a link");
    cl_device_id device = harness_device();
    cl_program loaded = clCreateProgramWithBinary(harness_context(), 1, &device, &size,
                                                  (const unsigned char **)&binary, NULL, NULL);
    CHECK_CL(clBuildProgram(loaded, 0, NULL, "-w", NULL, NULL));
    check_adds(loaded, "k", 2, "a binary");
    free(binary);
    clReleaseProgram(parts[0]);
    clReleaseProgram(parts[1]);
}

CHILD_TEST(faults_in_a_constructor)
{
    check_rejected("int fault() { return *(volatile global int *)8; } int value = fault();",
                   "-cl-std=CLC++", "a constructor of a program-scope object failed");
}

TEST(a_constructor_that_fails_fails_the_build)
{
    harness_check_child("faults_in_a_constructor", NULL);
}
