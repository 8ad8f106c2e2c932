// The device reports no intermediate language, and these are the answers specified for that.
#include "icd/program.h"

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                 cl_int *errcode_ret)
{
    (void)il;
    (void)length;
    cl_int code = icd_check(context, ICD_CONTEXT);
    if (!code)
        code = icd_error(CL_INVALID_OPERATION, "the device takes no intermediate language");
    return icd_null(errcode_ret, code);
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                          const void *spec_value)
{
    (void)spec_id;
    (void)spec_size;
    (void)spec_value;
    cl_int code = icd_check(program, ICD_PROGRAM);
    return code ? code
                : icd_error(CL_INVALID_OPERATION, "the device takes no intermediate language");
}
