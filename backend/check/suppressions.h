// WEFT_CHECK_SUPPRESSIONS: a file with a line for each kernel whose findings are not wanted.
//
//     # a comment
//     Xgemm*
//     data-race:bfs_step
#pragma once

#include "backend/check/finding.h"

// Whether a line names the kernel on either side. The first call reads the file.
bool suppressions_cover(const struct finding *finding);

// Reads the file now, so that its mistakes are reported even if nothing is found.
void suppressions_load(void);
