#include "tests/spirv/modules.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct module module_assemble(const char *text)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_4);
    spv_binary binary;
    spv_diagnostic diagnostic = NULL;
    if (spvTextToBinary(context, text, strlen(text), &binary, &diagnostic))
        harness_abandon("cannot assemble the module: %s", diagnostic->error);
    size_t size = binary->wordCount * sizeof *binary->code;
    struct module module = {memcpy(malloc(size), binary->code, size), size};
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return module;
}

struct module module_read(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        harness_abandon("cannot read %s: %m", path);
    return (struct module){harness_read_file(path), (size_t)status.st_size};
}

cl_program module_program(struct module module)
{
    cl_int code;
    cl_program program = clCreateProgramWithIL(harness_context(), module.bytes, module.size, &code);
    free(module.bytes);
    if (code)
        harness_abandon("clCreateProgramWithIL gives %s; WEFT_LOG says why",
                        harness_code_name(code));
    return program;
}

cl_program module_program_from_text(const char *text)
{
    return module_program(module_assemble(text));
}

void module_build(cl_program program, const char *options)
{
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL))
        harness_abandon("the module does not build: %s", harness_build_log(program));
}

void module_run(cl_program program, cl_uint *words, size_t count)
{
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, "test", &code);
    if (code)
        harness_abandon("clCreateKernel gives %s", harness_code_name(code));
    cl_mem buffer = harness_buffer(count * sizeof *words, words);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, 1, 1);
    harness_read(buffer, count * sizeof *words, words);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}
