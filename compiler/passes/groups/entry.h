// The symbols of a code object, as compiler/abi/launch.h describes them.
#pragma once

#include "compiler/kernel/kernel.h"

struct entry_needs {
    unsigned slots;   // the most work-items that run at once
    uint32_t tile[3]; // see WEFT_TILE_SYMBOL
    uint32_t rivals;  // and WEFT_RIVALS_SYMBOL
};

// The kernel's function must be the group function.
void entry_build(const struct kernel *kernel, const struct entry_needs *needs);

// Defines one of the symbols that are constants.
void entry_export(const char *name, LLVMValueRef value);
