// The reciprocal square root of a positive normal number.
#pragma once

#include "compiler/builtins/library/polynomials.h"

#define TEMPLATE "compiler/builtins/library/root_parts.inc"
#include "compiler/builtins/library/each_real.h"
