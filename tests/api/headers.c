// Where #include looks, among embedded headers and those on disk.
#include "tests/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct header {
    const char *name;
    const char *text;
};

enum { MOST_HEADERS = 4 };

// In an empty folder of that name, whose parent is new too.
static void enter(const char *folder)
{
    CHECK(!chdir(harness_scratch()) && !mkdir(folder, 0700) && !chdir(folder));
    CHECK(!mkdir("work", 0700) && !chdir("work") && !mkdir("include", 0700));
}

// The value of X after `start`. `embedded` ends with a header that has no name.
static int value_of(const char *start, const char *options, const struct header *embedded)
{
    cl_context context = harness_context();
    cl_program headers[MOST_HEADERS];
    const char *names[MOST_HEADERS];
    cl_uint count = 0;
    for (; embedded[count].name; count++) {
        const char *text = embedded[count].text;
        names[count] = embedded[count].name;
        headers[count] = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    }
    const char *parts[] = {start, "\nkernel void k(global int *out) { *out = X; }"};
    cl_program object = clCreateProgramWithSource(context, 2, parts, NULL, NULL);
    if (clCompileProgram(object, 0, NULL, options, count, count ? headers : NULL,
                         count ? names : NULL, NULL, NULL))
        harness_abandon("%s", harness_build_log(object));
    cl_program program = clLinkProgram(context, 0, NULL, NULL, 1, &object, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    int value;
    cl_mem out = harness_buffer(sizeof value, NULL);
    SET_ARGUMENT(kernel, 0, out);
    harness_run(kernel, 1, 1);
    harness_read(out, sizeof value, &value);
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseProgram(object);
    while (count)
        clReleaseProgram(headers[--count]);
    return value;
}

#define EMBEDDED(...) ((const struct header[]){__VA_ARGS__, {0}})
#define NONE ((const struct header[]){{0}})

TEST(an_embedded_header_beats_the_disk_by_any_spelling)
{
    enter("spellings");
    static const char *const on_disk[] = {"x.h", "../x.h", "include/x.h"};
    for (size_t i = 0; i < COUNT_OF(on_disk); i++)
        harness_write_file(on_disk[i], "#define X 2\n");
    static const char *const cases[][2] = {
        {"x.h", "x.h"},
        {"./x.h", "x.h"},
        {"x.h", "./x.h"},
        {"../x.h", "../x.h"},
        {"../../../a/x.h", "../../../a/x.h"},
        {"include/x.h", "include//x.h"},
        {"a/../x.h", "a/../x.h"},
        {"/no/such/x.h", "/no/such/x.h"},
        {"d\xc3\xa9j\xc3\xa0 vu/x.h", "d\xc3\xa9j\xc3\xa0 vu/x.h"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        char line[64];
        snprintf(line, sizeof line, i % 2 ? "#include <%s>" : "#include \"%s\"", cases[i / 2][1]);
        CHECK_THAT(value_of(line, "-I include -I.", EMBEDDED({cases[i / 2][0], "#define X 1"})) ==
                       1,
                   "%s", line);
    }
    CHECK_EQUAL(value_of("#include \"x.h\"", NULL, EMBEDDED({"../x.h", "#define X 1"})), 2);
}

TEST(headers_include_each_other_across_memory_and_disk)
{
    enter("nested");
    harness_write_file("x.h", "#define X 2\n");
    harness_write_file("outer.h", "#include \"x.h\"\n");
    harness_write_file("include/library.h", "#include \"x.h\"\n");
    struct header one = {"x.h", "#define X 1"}, nested = {"a/b.h", "#include \"x.h\""};
    CHECK_EQUAL(value_of("#include \"outer.h\"", NULL, EMBEDDED(one)), 1);
    CHECK_EQUAL(value_of("#include <library.h>", "-I include", EMBEDDED(one)), 1);
    CHECK_EQUAL(value_of("#include \"a/b.h\"", NULL, EMBEDDED(nested, one)), 1);
    CHECK_EQUAL(value_of("#include <a/b.h>", NULL, EMBEDDED(nested, one, {"a/x.h", "#define X 3"})),
                3);
    CHECK_EQUAL(value_of("#include \"a/b.h\"", NULL, EMBEDDED({"a/b.h", "#include \"../x.h\""})),
                2);
    CHECK_EQUAL(value_of("#include \"x.h\"\n#include <x.h>\n#include \"./x.h\"", NULL,
                         EMBEDDED({"x.h", "#pragma once\nenum { X = 4 };"}, one)),
                4);
}

TEST(a_path_on_disk_follows_links)
{
    enter("linked");
    CHECK(!symlink("work/include", "../link"));
    harness_write_file("x.h", "#define X 1\n");
    CHECK_EQUAL(value_of("#include \"../link/../x.h\"", NULL, NONE), 1);
}

TEST(the_cache_follows_embedded_headers_and_what_they_include)
{
    enter("cached");
    const char *line = "#include \"a.h\"";
    CHECK_EQUAL(value_of(line, NULL, EMBEDDED({"a.h", "#define X 1"})), 1);
    for (int value = 2; value <= 3; value++) {
        harness_write_file("b.h", value == 2 ? "#define X 2\n" : "#define X 3\n");
        CHECK_EQUAL(value_of(line, NULL, EMBEDDED({"a.h", "#include \"b.h\""})), value);
    }
}

TEST(naming_the_source_does_not_move_it)
{
    enter("named");
    harness_write_file("x.h", "#define X 1\n");
    harness_write_file("include/x.h", "#define X 2\n");
    harness_write_file("include/beside.h", "#define X 3\n");
    CHECK_EQUAL(value_of("#include \"x.h\"", "-I include", NONE), 1);
    CHECK_EQUAL(value_of("#include \"x.h\"", "-I include -g", NONE), 1);
    CHECK_EQUAL(value_of("#include \"x.h\"", "-s include/k.cl", NONE), 1);
    CHECK_EQUAL(value_of("#include \"beside.h\"", "-s include/k.cl", NONE), 3);
}

TEST(headers_as_people_save_them)
{
    enter("saved");
    const char *text = "\xef\xbb\xbf#define SIX \\\r\n 6 // caf\xe9\r\n"
                       "\xef\xbb\xbf#define X (SIX * 7)\r\n\x1a";
    harness_write_file("x.h", text);
    const char *start = "#if __has_include(\"x.h\")\r\n#include \"x.h\"\r\n#endif";
    CHECK_EQUAL(value_of(start, "\xef\xbb\xbf-Werror\r\n", NONE), 42);
    CHECK_EQUAL(value_of(start, "-Werror", EMBEDDED({"x.h", text})), 42);
}
