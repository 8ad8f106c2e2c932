// What the measuring program does with a job. Any OpenCL error ends the program with a message.
#pragma once

#include "bench/measure/job.h"

#include <CL/cl_ext.h>
#include <stddef.h>

#define MAX_ARRAYS 16
#define MAX_STEPS 160
#define MAX_ARGUMENTS 10
#define MAX_KERNELS 4

enum comparison { COMPARE_EXACTLY, COMPARE_BYTES, COMPARE_FLOATS, COMPARE_DOUBLES };

struct array {
    void *initial;
    size_t size;
    cl_image_format format;
    size_t width, height; // zero for a buffer
    void *expected;       // NULL for an input
    enum comparison comparison;
    double tolerance;
    cl_mem memory;
};

struct step_argument {
    enum argument_kind kind;
    size_t size;
    struct array *array;
    char value[16];
};

struct kernel {
    const char *name;
    cl_kernel handle;
    const struct step *bound; // the step whose arguments it holds
};

struct step {
    struct array *cleared; // or else a launch
    struct kernel *kernel;
    struct range global, local;
    struct step_argument arguments[MAX_ARGUMENTS];
};

struct job {
    const struct bench_case *definition;
    uint64_t random_state;
    struct array arrays[MAX_ARRAYS];
    struct kernel kernels[MAX_KERNELS];
    struct step steps[MAX_STEPS];
    int array_count, kernel_count, step_count, repeats;
    double outliers;
    cl_program program;
    cl_mem fresh;
    cl_command_buffer_khr recording;
    clEnqueueCommandBufferKHR_fn replay;
    clReleaseCommandBufferKHR_fn release_recording;
};

struct device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    const char *spirv_folder; // NULL to build from source
    bool finishes_each;       // step, before it enqueues the next
};

_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

const char *bench_source_name(const struct bench_case *definition);
struct job *job_describe(const struct bench_case *definition);
void job_free(struct job *job);

static inline cl_uint range_dimensions(const size_t *size)
{
    return size[2] ? 3 : size[1] ? 2 : 1;
}

void device_check(cl_int code, const char *call);
#define CALL(function, ...) device_check(function(__VA_ARGS__), #function)

void device_open(struct device *device);
bool device_has_extension(const struct device *device, const char *extension);
void device_allocate(const struct device *device, struct job *job);
void device_build(const struct device *device, struct job *job);
void device_bind(const struct device *device, struct job *job, const struct step *step);
void device_iterate(const struct device *device, struct job *job);
// Puts the initial contents back in every array.
void device_reset(const struct device *device, struct job *job);
void device_read(const struct device *device, const struct array *array, void *destination);
void device_release(struct job *job);

// Records one iteration in a command buffer. The steps must all be launches.
void replay_record(const struct device *device, struct job *job);

// Says on standard error what differs.
bool results_are_right(const struct device *device, const struct job *job);

double timing_now(void);
// Iterates until the driver has stopped compiling in the background, and for at least `seconds`.
void timing_warm_up(const struct device *device, struct job *job, double seconds);
// The median time of an iteration, over about `seconds`.
double timing_sample(const struct device *device, struct job *job, double seconds);
