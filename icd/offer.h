// What the platform and its device offer, all derived from compiler/abi/extensions.h.
#pragma once

#include "icd/info.h"

#include <stdbool.h>

#define OFFER_VENDOR "Weft"

// Whether an extension or an OpenCL C feature is on the lists.
bool offer_has(const char *name);

cl_version offer_version(void);

// "OpenCL 3.1 Weft 0.1.0"
cl_int offer_version_text(struct icd_info info);

cl_int offer_extension_names(struct icd_info info);
cl_int offer_extensions(struct icd_info info);
cl_int offer_features(struct icd_info info);
