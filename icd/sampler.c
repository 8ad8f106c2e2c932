#include "icd/sampler.h"

#include "compiler/abi/image.h"
#include "icd/info.h"

#include <stdlib.h>
#include <string.h>

uint32_t sampler_bits(cl_sampler sampler)
{
    return (sampler->is_normalised ? WEFT_SAMPLER_NORMALISED : 0) |
           2 * (sampler->addressing - CL_ADDRESS_NONE) |
           (sampler->filter == CL_FILTER_LINEAR ? WEFT_SAMPLER_LINEAR : WEFT_SAMPLER_NEAREST);
}

static cl_int set_property(cl_sampler sampler, cl_sampler_properties name,
                           cl_sampler_properties value)
{
    if (name == CL_SAMPLER_NORMALIZED_COORDS && value <= CL_TRUE)
        sampler->is_normalised = (cl_bool)value;
    else if (name == CL_SAMPLER_ADDRESSING_MODE && value >= CL_ADDRESS_NONE &&
             value <= CL_ADDRESS_MIRRORED_REPEAT)
        sampler->addressing = (cl_addressing_mode)value;
    else if (name == CL_SAMPLER_FILTER_MODE &&
             (value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR))
        sampler->filter = (cl_filter_mode)value;
    else
        return icd_error(CL_INVALID_VALUE, "a sampler has no property 0x%lx with value 0x%lx", name,
                         value);
    return CL_SUCCESS;
}

static cl_int set_properties(cl_sampler sampler, const cl_sampler_properties *properties)
{
    size_t count = 0;
    for (; properties[count]; count += 2) {
        for (size_t i = 0; i < count; i += 2)
            if (properties[i] == properties[count])
                return icd_error(CL_INVALID_VALUE, "property 0x%lx is repeated", properties[i]);
        cl_int code = set_property(sampler, properties[count], properties[count + 1]);
        if (code != CL_SUCCESS)
            return code;
    }
    sampler->properties_size = (count + 1) * sizeof *properties;
    memcpy(sampler->properties, properties, sampler->properties_size);
    return CL_SUCCESS;
}

static void destroy(void *handle)
{
    cl_sampler sampler = handle;
    icd_drop(sampler->context);
    free(sampler);
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *sampler_properties,
                                         cl_int *errcode_ret)
{
    struct _cl_sampler draft = {
        .is_normalised = CL_TRUE, .addressing = CL_ADDRESS_CLAMP, .filter = CL_FILTER_NEAREST};
    cl_int code = icd_check(context, ICD_CONTEXT);
    if (code == CL_SUCCESS && sampler_properties)
        code = set_properties(&draft, sampler_properties);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);
    cl_sampler sampler = malloc(sizeof *sampler);
    if (!sampler)
        return icd_null(errcode_ret, icd_no_memory());
    *sampler = draft;
    sampler->context = icd_hold(context);
    icd_object_init(&sampler->object, ICD_SAMPLER, destroy);
    return icd_return(errcode_ret, CL_SUCCESS, sampler);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords,
                           cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                           cl_int *errcode_ret)
{
    cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                          normalized_coords,
                                          CL_SAMPLER_ADDRESSING_MODE,
                                          addressing_mode,
                                          CL_SAMPLER_FILTER_MODE,
                                          filter_mode,
                                          0};
    cl_sampler sampler = clCreateSamplerWithProperties(context, properties, errcode_ret);
    if (sampler)
        sampler->properties_size = 0;
    return sampler;
}

cl_int clRetainSampler(cl_sampler sampler)
{
    return icd_retain(sampler, ICD_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    return icd_release(sampler, ICD_SAMPLER);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    if (!icd_is(sampler, ICD_SAMPLER))
        return icd_invalid(sampler, ICD_SAMPLER);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return icd_info_uint(info, icd_reference_count(sampler));
    case CL_SAMPLER_CONTEXT:
        return icd_info_pointer(info, sampler->context);
    case CL_SAMPLER_NORMALIZED_COORDS:
        return icd_info_uint(info, sampler->is_normalised);
    case CL_SAMPLER_ADDRESSING_MODE:
        return icd_info_uint(info, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return icd_info_uint(info, sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return icd_info_bytes(info, sampler->properties, sampler->properties_size);
    default:
        return icd_info_unknown("sampler", param_name);
    }
}
