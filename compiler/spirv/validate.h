// Checks a module with SPIRV-Tools.
#pragma once

#include "compiler/spirv/module.h"

// These say why in the log when they return false.
bool spirv_check_header(const uint32_t *words, size_t count, FILE *log);
// Entry points, execution modes, vendors' decorations and the operands of printf are not checked.
bool spirv_validate(const struct spirv_module *module, FILE *log);

// NULL for one that is newer than the validator.
const char *spirv_capability_name(uint32_t capability);
