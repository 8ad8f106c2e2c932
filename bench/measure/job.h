// A case describes a job: its arrays, the launches that make one iteration, and what plain C says
// the arrays then hold. The kernels of the case NAME are in kernels/NAME.cl.
#pragma once

#include <CL/cl.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct job;

struct bench_case {
    const char *name;
    void (*describe)(struct job *);
    const char *source;    // the kernel file's name, when it differs from the case's
    const char *options;   // for clBuildProgram
    const char *extension; // a device without it skips the case
    const char *kind;      // "overhead", "hazard" or "chain", for those sections; else NULL
    bool is_replayed;      // from a command buffer
};

void bench_register(const struct bench_case *definition);

extern double bench_cache_kibibytes; // from --cache, or 0

#define CASE(id, ...)                                                                              \
    static void describe_##id(struct job *job);                                                    \
    __attribute__((constructor)) static void register_##id(void)                                   \
    {                                                                                              \
        static const struct bench_case definition = {                                              \
            .name = #id, .describe = describe_##id, __VA_ARGS__};                                  \
        bench_register(&definition);                                                               \
    }                                                                                              \
    static void describe_##id(struct job *job)

// ---- Arrays, owned by the job. The device starts from a copy of what they hold when the case
// ends.

void *job_zeros(struct job *job, size_t size);
void *job_random_bytes(struct job *job, size_t size);
int *job_random_ints(struct job *job, size_t count, int low, int high);
float *job_random_floats(struct job *job, size_t count, float low, float high);
double *job_random_doubles(struct job *job, size_t count, double low, double high);
// A number below `limit`. Every run draws the same sequence.
uint32_t job_random(struct job *job, uint32_t limit);
// Passes the array to kernels as an RGBA image, not as a buffer.
void job_make_image(struct job *job, const void *array, cl_channel_type type, size_t width,
                    size_t height);

// ---- Steps.

enum argument_kind { ARGUMENT_END, ARGUMENT_VALUE, ARGUMENT_ARRAY, ARGUMENT_LOCAL, ARGUMENT_FRESH };

struct argument {
    enum argument_kind kind;
    size_t size;
    const void *data;
};

#define VALUE(type, ...)                                                                           \
    {                                                                                              \
        ARGUMENT_VALUE, sizeof(type), &(type)                                                      \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define INT(value) VALUE(cl_int, value)
#define FLOAT(value) VALUE(cl_float, value)
#define DOUBLE(value) VALUE(cl_double, value)
#define ARRAY(array) {ARGUMENT_ARRAY, 0, array}
#define LOCAL(size) {ARGUMENT_LOCAL, size, NULL}
// A buffer that each iteration creates and releases.
#define FRESH(size) {ARGUMENT_FRESH, size, NULL}

// Unused dimensions are zero. A local size of all zeros lets the driver choose.
struct range {
    size_t size[3];
};

#define RANGE(...) ((struct range){{__VA_ARGS__}})
#define ANY RANGE(0)

// A NULL kernel name means the one that is named like its file.
void job_launch(struct job *job, const char *kernel, struct range global, struct range local,
                const struct argument *arguments);
#define LAUNCH(global, local, ...) LAUNCH_NAMED(NULL, global, local, __VA_ARGS__)
#define LAUNCH_NAMED(kernel, global, local, ...)                                                   \
    job_launch(job, kernel, global, local, (struct argument[]){__VA_ARGS__, {0}})

void job_clear(struct job *job, const void *array);
// Enqueues the steps `count` times before waiting, and reports the time of one.
void job_repeat(struct job *job, int count);

// ---- Expected results, in an array that the case fills in.

// These start as a copy of the array.
void *job_expect_exactly(struct job *job, const void *array);
uint8_t *job_expect_bytes_within_one(struct job *job, const uint8_t *array);
// These start as NaN, which means not compared, so that a costly reference can take a sample.
// An element may be off by tolerance * (1 + |expected|).
float *job_expect_floats(struct job *job, const float *array, double tolerance);
double *job_expect_doubles(struct job *job, const double *array, double tolerance);
// For results where one rounding can change a branch.
void job_allow_outliers(struct job *job, double fraction);

static inline int clamped(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}
