// Program-scope objects are constructed by a kernel, as the last step of their build.
#include "icd/enqueue_kernel.h"
#include "icd/program.h"

static cl_int construct_on(cl_context context, cl_device_id device, struct built_kernel *kernel)
{
    cl_int code;
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
    if (!queue)
        return code;
    code = enqueue_run_once(queue, kernel);
    clReleaseCommandQueue(queue);
    return code;
}

cl_int program_construct(cl_program program, const struct program_build *build,
                         struct built_program *built)
{
    cl_context context = program->context;
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; !code && built->constructor && i < context->device_count; i++) {
        programs_lock();
        bool is_served = program_serving_build(program, context->devices[i]) == build;
        programs_unlock();
        if (is_served)
            code = construct_on(context, context->devices[i], built->constructor);
    }
    return code;
}
