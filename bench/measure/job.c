// Records what a case describes.
#include "bench/measure/runner.h"

#include <stdlib.h>

const char *bench_source_name(const struct bench_case *definition)
{
    return definition->source ? definition->source : definition->name;
}

struct job *job_describe(const struct bench_case *definition)
{
    struct job *job = calloc(1, sizeof *job);
    job->definition = definition;
    job->random_state = 1;
    job->repeats = 1;
    definition->describe(job);
    return job;
}

void job_free(struct job *job)
{
    for (int i = 0; i < job->array_count; i++) {
        free(job->arrays[i].initial);
        free(job->arrays[i].expected);
    }
    free(job);
}

static void require(const struct job *job, bool holds, const char *problem)
{
    if (!holds)
        bench_fail("case %s has %s", job->definition->name, problem);
}

static struct array *find_array(struct job *job, const void *initial)
{
    int i = 0;
    while (i < job->array_count && job->arrays[i].initial != initial)
        i++;
    require(job, i < job->array_count, "an array that is not the job's");
    return &job->arrays[i];
}

static uint32_t next_random(struct job *job)
{
    job->random_state = job->random_state * 6364136223846793005u + 1442695040888963407u;
    return job->random_state >> 32;
}

uint32_t job_random(struct job *job, uint32_t limit)
{
    return (uint64_t)next_random(job) * limit >> 32;
}

void *job_zeros(struct job *job, size_t size)
{
    require(job, job->array_count < MAX_ARRAYS, "too many arrays");
    struct array *array = &job->arrays[job->array_count++];
    *array = (struct array){.initial = calloc(size, 1), .size = size};
    return array->initial;
}

void *job_random_bytes(struct job *job, size_t size)
{
    uint8_t *bytes = job_zeros(job, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = next_random(job) >> 24;
    return bytes;
}

int *job_random_ints(struct job *job, size_t count, int low, int high)
{
    int *values = job_zeros(job, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = low + (int)job_random(job, high - low);
    return values;
}

float *job_random_floats(struct job *job, size_t count, float low, float high)
{
    float *values = job_zeros(job, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = low + (high - low) * (next_random(job) * 0x1p-32f);
    return values;
}

double *job_random_doubles(struct job *job, size_t count, double low, double high)
{
    double *values = job_zeros(job, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = low + (high - low) * (next_random(job) * 0x1p-32);
    return values;
}

void job_make_image(struct job *job, const void *array, cl_channel_type type, size_t width,
                    size_t height)
{
    struct array *image = find_array(job, array);
    image->format = (cl_image_format){CL_RGBA, type};
    image->width = width;
    image->height = height;
}

static struct kernel *find_kernel(struct job *job, const char *name)
{
    for (int i = 0; i < job->kernel_count; i++)
        if (!strcmp(job->kernels[i].name, name))
            return &job->kernels[i];
    require(job, job->kernel_count < MAX_KERNELS, "too many kernels");
    job->kernels[job->kernel_count].name = name;
    return &job->kernels[job->kernel_count++];
}

static struct step *add_step(struct job *job)
{
    require(job, job->step_count < MAX_STEPS, "too many steps");
    return &job->steps[job->step_count++];
}

void job_launch(struct job *job, const char *kernel, struct range global, struct range local,
                const struct argument *arguments)
{
    struct step *step = add_step(job);
    step->kernel = find_kernel(job, kernel ? kernel : bench_source_name(job->definition));
    step->global = global;
    step->local = local;
    for (int i = 0; arguments[i].kind != ARGUMENT_END; i++) {
        struct step_argument *copy = &step->arguments[i];
        require(job, i < MAX_ARGUMENTS - 1, "too many arguments");
        copy->kind = arguments[i].kind;
        copy->size = arguments[i].size;
        if (copy->kind == ARGUMENT_ARRAY)
            copy->array = find_array(job, arguments[i].data);
        if (copy->kind == ARGUMENT_VALUE) {
            require(job, copy->size <= sizeof copy->value, "too large an argument");
            memcpy(copy->value, arguments[i].data, copy->size);
        }
    }
}

void job_clear(struct job *job, const void *array)
{
    add_step(job)->cleared = find_array(job, array);
}

void job_repeat(struct job *job, int count)
{
    job->repeats = count;
}

static void *expect(struct job *job, const void *initial, enum comparison comparison,
                    double tolerance)
{
    struct array *array = find_array(job, initial);
    array->comparison = comparison;
    array->tolerance = tolerance;
    array->expected = malloc(array->size);
    if (comparison == COMPARE_FLOATS || comparison == COMPARE_DOUBLES)
        return memset(array->expected, 0xff, array->size); // a NaN of either width
    return memcpy(array->expected, initial, array->size);
}

void *job_expect_exactly(struct job *job, const void *array)
{
    return expect(job, array, COMPARE_EXACTLY, 0);
}

uint8_t *job_expect_bytes_within_one(struct job *job, const uint8_t *array)
{
    return expect(job, array, COMPARE_BYTES, 0);
}

float *job_expect_floats(struct job *job, const float *array, double tolerance)
{
    return expect(job, array, COMPARE_FLOATS, tolerance);
}

double *job_expect_doubles(struct job *job, const double *array, double tolerance)
{
    return expect(job, array, COMPARE_DOUBLES, tolerance);
}

void job_allow_outliers(struct job *job, double fraction)
{
    job->outliers = fraction;
}
