// From bytes to a module that is validated and indexed.
#pragma once

#include "compiler/spirv/module.h"

// Returns false, and says why in the log, unless this is a valid module for a 64-bit OpenCL device.
bool spirv_module_load(struct spirv_module *module, struct bytes bytes, FILE *log);
