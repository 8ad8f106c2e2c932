// rsqrt, cbrt and hypot.
#include "compiler/builtins/library/root.h"

#define TEMPLATE "compiler/builtins/library/root.inc"
#include "compiler/builtins/library/each_real.h"
