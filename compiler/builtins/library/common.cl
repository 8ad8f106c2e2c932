// The common functions. min, max and clamp are in expand/arithmetic.c.
#include "compiler/builtins/library/library.h"

#define WITH_HALF
#define TEMPLATE "compiler/builtins/library/common.inc"
#include "compiler/builtins/library/each_real.h"
