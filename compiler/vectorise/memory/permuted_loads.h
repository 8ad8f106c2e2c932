// Loads a small table whole and picks each lane's element from it. That is safe when the table lies
// in one page, and some lane is known to use it.
#pragma once

#include "compiler/analysis/small_tables.h"
#include "compiler/vectorise/memory/addresses.h"
#include "compiler/vectorise/memory/load_store.h"

// Gathers only where that is not so.
void transfer_permuted(struct transfer *transfer, const struct small_table *table,
                       const struct addresses *addresses);
