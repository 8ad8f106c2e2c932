// Includes the file that TEMPLATE names once for each floating-point type, widest first.
#define REAL_BITS 64
#include "compiler/builtins/library/real.h"
#include TEMPLATE
#undef REAL_BITS

#define REAL_BITS 32
#include "compiler/builtins/library/real.h"
#include TEMPLATE
#undef REAL_BITS

#define REAL_BITS 16
#include "compiler/builtins/library/real.h"
#include TEMPLATE
#undef REAL_BITS
