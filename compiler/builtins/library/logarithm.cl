// The logarithms and the inverse hyperbolic functions.
#include "compiler/builtins/library/logarithm.h"

#define TEMPLATE "compiler/builtins/library/logarithm.inc"
#include "compiler/builtins/library/each_real.h"
