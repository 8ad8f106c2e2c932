// Carries a job out through the OpenCL API, on the loader's first platform.
#include "bench/measure/runner.h"

#include <stdio.h>
#include <stdlib.h>

void device_check(cl_int code, const char *call)
{
    if (code != CL_SUCCESS)
        bench_fail("%s failed with code %d", call, code);
}

void device_open(struct device *device)
{
    cl_platform_id platform;
    cl_int code;
    CALL(clGetPlatformIDs, 1, &platform, NULL);
    CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device->id, NULL);
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    device_check(code, "clCreateContext");
    device->queue = clCreateCommandQueueWithProperties(device->context, device->id, NULL, &code);
    device_check(code, "clCreateCommandQueueWithProperties");
}

bool device_has_extension(const struct device *device, const char *extension)
{
    char extensions[16384];
    CALL(clGetDeviceInfo, device->id, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL);
    return strstr(extensions, extension);
}

static cl_mem create_memory(const struct device *device, const struct array *array)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                           .image_width = array->width,
                           .image_height = array->height};
    cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    cl_int code;
    cl_mem memory =
        array->width
            ? clCreateImage(device->context, flags, &array->format, &shape, array->initial, &code)
            : clCreateBuffer(device->context, flags, array->size, array->initial, &code);
    device_check(code, array->width ? "clCreateImage" : "clCreateBuffer");
    return memory;
}

void device_allocate(const struct device *device, struct job *job)
{
    for (int i = 0; i < job->array_count; i++)
        job->arrays[i].memory = create_memory(device, &job->arrays[i]);
}

static cl_program create_program(const struct device *device, const char *name)
{
    static char contents[1 << 20];
    char path[4096];
    const char *folder = device->spirv_folder;
    snprintf(path, sizeof path, "%s/%s.%s", folder ? folder : BENCH_KERNELS, name,
             folder ? "spv" : "cl");
    FILE *file = fopen(path, "re");
    if (!file)
        bench_fail("cannot read %s: %m", path);
    size_t size = fread(contents, 1, sizeof contents, file);
    fclose(file);
    cl_int code;
    cl_program program = folder ? clCreateProgramWithIL(device->context, contents, size, &code)
                                : clCreateProgramWithSource(
                                      device->context, 1, &(const char *){contents}, &size, &code);
    device_check(code, "creating the program");
    return program;
}

void device_build(const struct device *device, struct job *job)
{
    job->program = create_program(device, bench_source_name(job->definition));
    if (clBuildProgram(job->program, 0, NULL, job->definition->options, NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(job->program, device->id, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                              NULL);
        bench_fail("%s does not build:\n%s", job->definition->name, log);
    }
    for (int i = 0; i < job->kernel_count; i++) {
        cl_int code;
        job->kernels[i].handle = clCreateKernel(job->program, job->kernels[i].name, &code);
        device_check(code, "clCreateKernel");
    }
}

void device_bind(const struct device *device, struct job *job, const struct step *step)
{
    cl_kernel kernel = step->kernel->handle;
    for (cl_uint i = 0; step->arguments[i].kind != ARGUMENT_END; i++) {
        const struct step_argument *argument = &step->arguments[i];
        if (argument->kind == ARGUMENT_ARRAY) {
            CALL(clSetKernelArg, kernel, i, sizeof(cl_mem), &argument->array->memory);
        } else if (argument->kind == ARGUMENT_FRESH) {
            cl_int code;
            job->fresh =
                clCreateBuffer(device->context, CL_MEM_READ_WRITE, argument->size, NULL, &code);
            device_check(code, "clCreateBuffer");
            CALL(clSetKernelArg, kernel, i, sizeof(cl_mem), &job->fresh);
        } else {
            CALL(clSetKernelArg, kernel, i, argument->size,
                 argument->kind == ARGUMENT_VALUE ? argument->value : NULL);
        }
    }
    step->kernel->bound = job->fresh ? NULL : step;
}

static void enqueue(const struct device *device, struct job *job, const struct step *step)
{
    if (step->cleared) {
        CALL(clEnqueueFillBuffer, device->queue, step->cleared->memory, &(cl_int){0},
             sizeof(cl_int), 0, step->cleared->size, 0, NULL, NULL);
        return;
    }
    if (step->kernel->bound != step)
        device_bind(device, job, step);
    const size_t *global = step->global.size, *local = step->local.size;
    CALL(clEnqueueNDRangeKernel, device->queue, step->kernel->handle, range_dimensions(global),
         NULL, global, local[0] ? local : NULL, 0, NULL, NULL);
}

void device_iterate(const struct device *device, struct job *job)
{
    if (job->definition->is_replayed && !job->recording)
        replay_record(device, job);
    if (job->recording)
        CALL(job->replay, 0, NULL, job->recording, 0, NULL, NULL);
    for (int repeat = 0; !job->recording && repeat < job->repeats; repeat++)
        for (int i = 0; i < job->step_count; i++) {
            enqueue(device, job, &job->steps[i]);
            if (device->finishes_each)
                CALL(clFinish, device->queue);
        }
    CALL(clFinish, device->queue);
    if (job->fresh)
        CALL(clReleaseMemObject, job->fresh);
    job->fresh = NULL;
}

void device_reset(const struct device *device, struct job *job)
{
    for (int i = 0; i < job->array_count; i++) {
        const struct array *array = &job->arrays[i];
        size_t origin[3] = {0}, region[3] = {array->width, array->height, 1};
        if (array->width)
            CALL(clEnqueueWriteImage, device->queue, array->memory, CL_TRUE, origin, region, 0, 0,
                 array->initial, 0, NULL, NULL);
        else
            CALL(clEnqueueWriteBuffer, device->queue, array->memory, CL_TRUE, 0, array->size,
                 array->initial, 0, NULL, NULL);
    }
}

void device_read(const struct device *device, const struct array *array, void *destination)
{
    size_t origin[3] = {0}, region[3] = {array->width, array->height, 1};
    if (array->width)
        CALL(clEnqueueReadImage, device->queue, array->memory, CL_TRUE, origin, region, 0, 0,
             destination, 0, NULL, NULL);
    else
        CALL(clEnqueueReadBuffer, device->queue, array->memory, CL_TRUE, 0, array->size,
             destination, 0, NULL, NULL);
}

void device_release(struct job *job)
{
    if (job->recording)
        CALL(job->release_recording, job->recording);
    for (int i = 0; i < job->kernel_count; i++)
        CALL(clReleaseKernel, job->kernels[i].handle);
    for (int i = 0; i < job->array_count; i++)
        CALL(clReleaseMemObject, job->arrays[i].memory);
    CALL(clReleaseProgram, job->program);
}
