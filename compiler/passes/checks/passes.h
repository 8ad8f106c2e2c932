// The passes that keep accesses within their objects.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_check_bounds(struct kernel *kernel);
void pass_find_hazards(struct kernel *kernel);
void pass_find_grid_stride(struct kernel *kernel);
void pass_track_accesses(struct kernel *kernel);
void pass_merge_checks(struct kernel *kernel);
void pass_version_loops(struct kernel *kernel);
