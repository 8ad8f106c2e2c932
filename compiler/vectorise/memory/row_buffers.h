// A loop that walks along a row in each work-item moves a square block at a time: one vector from
// each lane's row, transposed into a buffer that the next iterations use up.
//
// A block is begun only when the loop is sure to reach its end, so nothing extra is touched and the
// buffer is empty whenever the loop starts.
#pragma once

#include "compiler/analysis/access_groups.h"
#include "compiler/vectorise/memory/addresses.h"
#include "compiler/vectorise/memory/load_store.h"

// For a group that moves several iterations' worth at once.
void transfer_through_row_buffer(struct transfer *transfer, const struct access_group *group,
                                 const struct addresses *addresses);
