// Programs from SPIR-V, and what the device says about it.
#include "icd/program_il.h"

#include "backend/build/il.h"
#include "compiler/abi/spirv.h"
#include "icd/program.h"

#include <stdlib.h>

static cl_int load(struct bytes bytes, struct il_module **module)
{
    if (!bytes.data || !bytes.size)
        return icd_error(CL_INVALID_VALUE, "il is NULL or its length is 0");
    if (bytes.size > WEFT_MAX_SOURCE_BYTES)
        return icd_error(CL_INVALID_VALUE, "the module takes %zu bytes, and the limit is %d",
                         bytes.size, WEFT_MAX_SOURCE_BYTES);
    struct il_result result = il_load(bytes);
    *module = result.module;
    cl_int code = CL_SUCCESS;
    if (result.status == WEFT_STATUS_NO_MEMORY)
        code = icd_no_memory();
    else if (!result.module)
        code = icd_error(result.status == WEFT_STATUS_DONE ? CL_INVALID_VALUE : CL_OUT_OF_RESOURCES,
                         "the module cannot be used:\n%s", result.log);
    free(result.log);
    return code;
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                 cl_int *errcode_ret)
{
    struct il_module *module = NULL;
    cl_int code = icd_check(context, ICD_CONTEXT);
    if (!code)
        code = load((struct bytes){il, length}, &module);
    if (code)
        return icd_null(errcode_ret, code);
    char *original = calloc(length + 1, 1);
    cl_program program = original ? program_create(context, PROGRAM_FROM_IL, 0, NULL) : NULL;
    if (!program) {
        free(original);
        free(module);
        return icd_null(errcode_ret, icd_no_memory());
    }
    program->input = (struct bytes){memcpy(original, il, length), length};
    program->il = module;
    return icd_return(errcode_ret, CL_SUCCESS, program);
}

cl_program clCreateProgramWithILKHR(cl_context context, const void *il, size_t length,
                                    cl_int *errcode_ret)
{
    return clCreateProgramWithIL(context, il, length, errcode_ret);
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                          const void *spec_value)
{
    cl_int code = icd_check(program, ICD_PROGRAM);
    if (code)
        return code;
    if (program->origin != PROGRAM_FROM_IL)
        return icd_error(CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    const struct il_constant *constant = il_find(program->il, spec_id);
    if (!constant)
        return icd_error(CL_INVALID_SPEC_ID, "the module has no specialisation constant %u",
                         spec_id);
    if (!spec_value)
        return icd_error(CL_INVALID_VALUE, "spec_value is NULL");
    if (spec_size != constant->size)
        return icd_error(CL_INVALID_VALUE, "spec_size is %zu, and constant %u takes %u bytes",
                         spec_size, spec_id, constant->size);
    programs_lock();
    il_specialise(program->il, spec_id, spec_size, spec_value);
    programs_unlock();
    return CL_SUCCESS;
}

#define VERSION_TEXT(minor) " SPIR-V_1." #minor
#define VERSION_ROW(minor) {CL_MAKE_VERSION(1, minor, 0), "SPIR-V"},
#define CAPABILITY_ROW(name, needs) {SpvCapability##name, needs},
#define NUMBERED_ROW(number, needs) {number, needs},
#define EXTENSION_ROW(name, needs) {#name, needs},

static cl_int answer_capabilities(struct icd_info info)
{
    static const struct {
        cl_uint capability;
        const char *needs;
    } rows[] = {WEFT_SPIRV_CAPABILITIES(CAPABILITY_ROW)
                    WEFT_SPIRV_NEWER_CAPABILITIES(NUMBERED_ROW)};
    cl_uint offered[sizeof rows / sizeof *rows];
    size_t count = 0;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (weft_spirv_is_offered(rows[i].needs))
            offered[count++] = rows[i].capability;
    return icd_info_bytes(info, offered, count * sizeof *offered);
}

static cl_int answer_extensions(struct icd_info info)
{
    static const struct {
        const char *name;
        const char *needs;
    } rows[] = {WEFT_SPIRV_EXTENSIONS(EXTENSION_ROW)};
    const char *offered[sizeof rows / sizeof *rows];
    size_t count = 0;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (weft_spirv_is_offered(rows[i].needs))
            offered[count++] = rows[i].name;
    return icd_info_bytes(info, (const void *)offered, count * sizeof *offered);
}

cl_int program_il_device_info(struct icd_info info, cl_device_info name)
{
    static const char text[] = WEFT_SPIRV_VERSIONS(VERSION_TEXT);
    static const cl_name_version versions[] = {WEFT_SPIRV_VERSIONS(VERSION_ROW)};
    switch (name) {
    case CL_DEVICE_IL_VERSION:
        return icd_info_string(info, &text[1]);
    case CL_DEVICE_ILS_WITH_VERSION:
        return icd_info_bytes(info, versions, sizeof versions);
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS:
        return icd_info_pointer(info, WEFT_SPIRV_INSTRUCTION_SET);
    case CL_DEVICE_SPIRV_EXTENSIONS:
        return answer_extensions(info);
    default:
        return answer_capabilities(info);
    }
}
