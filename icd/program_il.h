#pragma once

#include "icd/info.h"

// Answers CL_DEVICE_IL_VERSION, CL_DEVICE_ILS_WITH_VERSION and the CL_DEVICE_SPIRV_* queries.
cl_int program_il_device_info(struct icd_info info, cl_device_info name);
