// What the logarithms and the powers share.
#pragma once

#include "compiler/builtins/library/exponential.h"

#define TEMPLATE "compiler/builtins/library/logarithm_parts.inc"
#include "compiler/builtins/library/each_real.h"
