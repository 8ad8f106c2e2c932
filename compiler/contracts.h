// What the passes may rely on. A *clause* is one statement about the module. The pipeline says
// which pass establishes each and which retires it, and under WEFT_VERIFY checks it after all in
// between.
#pragma once

#include "compiler/kernel/kernel.h"

enum contract_clause {
    CLAUSE_NO_POISON = 1 << 0,
    CLAUSE_UNTYPED_MEMORY = 1 << 1,
    CLAUSE_SAFE_DIVISION = 1 << 2,
    CLAUSE_ONE_ITEM_FUNCTION = 1 << 3,
    CLAUSE_PRIMITIVES_LOWERED = 1 << 4,
    CLAUSE_COPIES_EXPANDED = 1 << 5,
    CLAUSE_CANONICAL = 1 << 6,
    CLAUSE_MEMORY_PLACED = 1 << 7,
    CLAUSE_SLOTS_STAY_IN_REGION = 1 << 8,
    CLAUSE_NO_BARRIER = 1 << 9,
    CLAUSE_STATE_IN_READ_ONLY = 1 << 10,
    CLAUSE_NOALIAS_NOT_CAPTURED = 1 << 11,
    CLAUSE_NO_MARKER = 1 << 12,
    CLAUSE_NO_LLVM_BUG = 1 << 13,
};

// Checks a set of clauses, and LLVM's own rules. Returns NULL, or a description of the first
// breach.
const char *contracts_check(const struct kernel *kernel, unsigned clauses);
