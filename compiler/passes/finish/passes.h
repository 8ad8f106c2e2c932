// The passes that ready the module for code generation.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_clean_up(struct kernel *kernel);
void pass_lower_conversions(struct kernel *kernel);
void pass_lower_estimates(struct kernel *kernel);
void pass_restore_gather_bases(struct kernel *kernel);
void pass_widen_masks(struct kernel *kernel);
