#include "icd/offer.h"

#include "compiler/abi/extensions.h"

#include <stdio.h>
#include <string.h>

#define WITH_VERSION(name, major, minor, patch) {CL_MAKE_VERSION(major, minor, patch), #name},
#define WITH_SPACE(name, major, minor, patch) " " #name

static const cl_name_version extensions[] = {WEFT_EXTENSIONS(WITH_VERSION)};
static const cl_name_version features[] = {WEFT_LANGUAGE_FEATURES(WITH_VERSION)};

static bool lists(const cl_name_version *list, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(list[i].name, name))
            return true;
    }
    return false;
}

bool offer_has(const char *name)
{
    return lists(features, sizeof features / sizeof *features, name) ||
           lists(extensions, sizeof extensions / sizeof *extensions, name);
}

cl_version offer_version(void)
{
    return CL_MAKE_VERSION(WEFT_OPENCL_VERSION / 100, WEFT_OPENCL_VERSION / 10 % 10, 0);
}

cl_int offer_version_text(struct icd_info info)
{
    char text[64];
    snprintf(text, sizeof text, "OpenCL %u.%u Weft " WEFT_VERSION,
             CL_VERSION_MAJOR(offer_version()), CL_VERSION_MINOR(offer_version()));
    return icd_info_string(info, text);
}

cl_int offer_extension_names(struct icd_info info)
{
    static const char names[] = WEFT_EXTENSIONS(WITH_SPACE);
    return icd_info_string(info, &names[1]);
}

cl_int offer_extensions(struct icd_info info)
{
    return icd_info_bytes(info, extensions, sizeof extensions);
}

cl_int offer_features(struct icd_info info)
{
    return icd_info_bytes(info, features, sizeof features);
}
