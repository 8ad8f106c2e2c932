// -weft-half: computing with `half` in `float`, and rounding less often.
#pragma once

#include <llvm-c/Core.h>

enum half_mode {
    HALF_STRICT,     // every operation rounds
    HALF_CHAIN,      // a value rounds when it is stored, passed or returned
    HALF_ACCUMULATE, // and a private variable holds a float
};

// Needs the front end's module, before any optimisation has hidden where values are stored.
void half_widen(LLVMModuleRef module, enum half_mode mode);
