// Evaluates an OpenCL C expression over arrays of inputs.
#pragma once

#include "tests/harness/harness.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVALUATE_INPUTS 3

struct evaluation {
    const char *expression; // of a, b and c; it may use the variables `other` and `whole`
    const char *input_type;
    const char *result_type;
    size_t input_size; // of one input, in bytes
    size_t result_size;
    size_t count;
    const void *inputs[EVALUATE_INPUTS]; // NULL gives zeros
    const char *options;
};

static inline void evaluate(const struct evaluation *job, void *results)
{
    char source[2048];
    (void)snprintf(source, sizeof source,
                   "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                   "typedef %s T;\n"
                   "kernel void run(global %s *out, global T *as, global T *bs, global T *cs) {\n"
                   "    size_t i = get_global_id(0);\n"
                   "    T a = as[i], b = bs[i], c = cs[i], other;\n"
                   "    int whole;\n"
                   "    out[i] = %s;\n"
                   "}\n",
                   job->input_type, job->result_type, job->expression);
    cl_kernel kernel = harness_kernel(source, "run", job->options);
    cl_mem buffers[1 + EVALUATE_INPUTS] = {harness_buffer(job->count * job->result_size, NULL)};
    for (cl_uint i = 0; i < EVALUATE_INPUTS; i++)
        buffers[i + 1] = harness_buffer(job->count * job->input_size, job->inputs[i]);
    for (cl_uint i = 0; i < COUNT_OF(buffers); i++)
        SET_ARGUMENT(kernel, i, buffers[i]);
    harness_run(kernel, job->count, 0);
    harness_read(buffers[0], job->count * job->result_size, results);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        CHECK_CL(clReleaseMemObject(buffers[i]));
    CHECK_CL(clReleaseKernel(kernel));
}

// The same sequence in every run.
static inline uint64_t evaluate_random(void)
{
    static unsigned short state[3] = {1, 2, 3};
    uint64_t high = (uint32_t)jrand48(state);
    return high << 32 | (uint32_t)jrand48(state);
}
