// What every test program shares: main(), test registration, and short cuts through the OpenCL API.
//
//     TEST(doubles_each_element)
//     {
//         cl_kernel kernel = harness_kernel(source, "twice", NULL);
//         ...
//         CHECK_CL(clFinish(harness_queue()));
//     }
//
// `test_NAME` runs every test, `test_NAME a b` those named, and `test_NAME --list` lists them.
// A program selects this build's driver and an empty cache of its own before the first test.
#pragma once

#include <CL/cl.h>
#include <CUnit/CUnit.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void harness_register(const char *name, void (*body)(void), bool only_when_named);

#define HARNESS_DEFINE(name, only_when_named)                                                      \
    static void test_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        harness_register(#name, test_##name, only_when_named);                                     \
    }                                                                                              \
    static void test_##name(void)

#define TEST(name) HARNESS_DEFINE(name, false)

// A test that runs only when named, which is how harness_spawn() starts it.
#define CHILD_TEST(name) HARNESS_DEFINE(name, true)

// ---- Checks. They record a failure, let the test go on, and may be used from any thread.

bool harness_check(bool holds, const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool harness_check_code(cl_int found, cl_int expected, const char *text, const char *file,
                        int line);
bool harness_check_equal(long long found, long long expected, const char *text, const char *file,
                         int line);
bool harness_check_contains(const char *text, const char *part, const char *file, int line);

#define CHECK(condition) harness_check((condition), __FILE__, __LINE__, "%s", #condition)
#define CHECK_THAT(condition, ...) harness_check((condition), __FILE__, __LINE__, __VA_ARGS__)
#define CHECK_CODE(call, expected) harness_check_code((call), (expected), #call, __FILE__, __LINE__)
#define CHECK_CL(call) CHECK_CODE(call, CL_SUCCESS)
#define CHECK_EQUAL(found, expected)                                                               \
    harness_check_equal((long long)(found), (long long)(expected), #found, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) harness_check_contains((text), (part), __FILE__, __LINE__)

// Fails the current test and leaves it. Only for the thread that runs the test.
_Noreturn void harness_abandon(const char *format, ...) __attribute__((format(printf, 1, 2)));

const char *harness_code_name(cl_int code);

// ---- OpenCL. Each of these abandons the test when it fails.

// Made on first use and owned by the harness. The queue is in order.
cl_platform_id harness_platform(void);
cl_device_id harness_device(void);
cl_context harness_context(void);
cl_command_queue harness_queue(void);

// The caller releases what these return.
cl_command_queue harness_new_queue(cl_command_queue_properties properties);
cl_program harness_program(const char *source, const char *options);
cl_kernel harness_kernel(const char *source, const char *name, const char *options);
// A read-write buffer that holds a copy of `contents`, or zeros when that is NULL.
cl_mem harness_buffer(size_t size, const void *contents);
// The caller frees the log.
char *harness_build_log(cl_program program);

void harness_set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value);
#define SET_ARGUMENT(kernel, index, variable)                                                      \
    harness_set_argument((kernel), (index), sizeof(__typeof__(variable)), &(variable))

// Launches in one dimension on harness_queue(), and waits. A `local` of 0 lets the driver choose.
void harness_run(cl_kernel kernel, size_t global, size_t local);
void harness_read(cl_mem buffer, size_t size, void *destination);

// ---- Processes and files.

struct harness_outcome {
    int status;   // the exit code, or 128 plus the signal that ended the process
    char *output; // standard output and error together; the caller frees it
};

// Runs a command. `settings` is NULL, or a list of "NAME=value" (or "NAME" to unset) ending in
// NULL.
struct harness_outcome harness_command(const char *const *command, const char *const *settings);

// Runs one test of this program in a new process that shares its cache. The driver reads a setting
// once, so this is how to test one. A child whose checks all hold prints nothing of its own.
struct harness_outcome harness_spawn(const char *test, const char *const *settings);

// The same, and checks that the child passes.
void harness_check_child(const char *test, const char *const *settings);

// The same, and returns how often its output has `part`.
int harness_count_output(const char *test, const char *const *settings, const char *part);

// For a child test: ends its thread, which is the process's first. Another then runs `rest`, and
// exits.
_Noreturn void harness_end_first_thread(void (*rest)(void));

// Lists up to `limit` of the weftc processes that serve this one, and returns how many it found.
int harness_list_compilers(pid_t *processes, int limit);

// The program that runs AArch64 programs when this one is emulated, or NULL. harness_command()
// puts it before those that need it.
const char *harness_emulator(void);

// A folder that is removed when the program ends. The cache is its subfolder "cache".
const char *harness_scratch(void);

// The caller frees the text.
char *harness_read_file(const char *path);
void harness_write_file(const char *path, const char *text);
