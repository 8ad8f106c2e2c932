// The inverse trigonometric functions. `half_turn` is pi for radians, and 1 for the pi forms.
#include "compiler/builtins/library/polynomials.h"

#define TEMPLATE "compiler/builtins/library/angle.inc"
#include "compiler/builtins/library/each_real.h"
