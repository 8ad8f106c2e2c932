#include "icd/device.h"
#include "icd/dispatch.h"
#include "icd/offer.h"

#include <pthread.h>

static struct _cl_platform_id platform;

static void create_platform(void)
{
    icd_object_init(&platform.object, ICD_PLATFORM, NULL);
}

cl_platform_id platform_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_platform);
    return &platform;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    if (platforms ? num_entries == 0 : !num_platforms)
        return icd_error(CL_INVALID_VALUE, "there is no room for the platforms or their number");
    if (platforms)
        *platforms = platform_get();
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

DISPATCH_EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                                              cl_uint *num_platforms)
{
    return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

DISPATCH_EXPORT cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                         size_t param_value_size, void *param_value,
                                         size_t *param_value_size_ret)
{
    if (platform && !icd_is(platform, ICD_PLATFORM))
        return icd_invalid(platform, ICD_PLATFORM);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_PLATFORM_PROFILE:
        return icd_info_string(info, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return offer_version_text(info);
    case CL_PLATFORM_NUMERIC_VERSION:
        return icd_info_uint(info, offer_version());
    case CL_PLATFORM_NAME:
        return icd_info_string(info, "Weft");
    case CL_PLATFORM_VENDOR:
        return icd_info_string(info, OFFER_VENDOR);
    case CL_PLATFORM_EXTENSIONS:
        return offer_extension_names(info);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return offer_extensions(info);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return icd_info_ulong(info, device_timer_resolution());
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return icd_info_string(info, "WEFT");
    default:
        return icd_info_unknown("platform", param_name);
    }
}
