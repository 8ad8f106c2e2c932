// The exponential and hyperbolic functions.
#include "compiler/builtins/library/exponential.h"

#define TEMPLATE "compiler/builtins/library/exponential.inc"
#include "compiler/builtins/library/each_real.h"
