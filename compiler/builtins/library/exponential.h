// What the exponential functions and the powers share.
#pragma once

#include "compiler/builtins/library/polynomials.h"

#define TEMPLATE "compiler/builtins/library/exponential_parts.inc"
#include "compiler/builtins/library/each_real.h"
