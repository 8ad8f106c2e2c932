// Includes the file that TEMPLATE names for double, for float, and with WITH_HALF for half.
#define REAL_BITS 64
#include "compiler/builtins/library/real.h"
#include TEMPLATE
#undef REAL_BITS

#define REAL_BITS 32
#include "compiler/builtins/library/real.h"
#include TEMPLATE
#undef REAL_BITS

#ifdef WITH_HALF
#define REAL_BITS 16
#include "compiler/builtins/library/real.h"
#include TEMPLATE
#undef REAL_BITS
#endif

#undef TEMPLATE
