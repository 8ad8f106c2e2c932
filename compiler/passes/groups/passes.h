// The passes that build the group function.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_list_applied(struct kernel *kernel);
void pass_plan_regions(struct kernel *kernel);
void pass_widen_inner_loops(struct kernel *kernel);
void pass_build_groups(struct kernel *kernel);
void pass_lower_checks(struct kernel *kernel);
void pass_state_needs(struct kernel *kernel);
void pass_zip_branches(struct kernel *kernel);
