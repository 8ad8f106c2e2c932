// Files that weftc carries inside it, so that it needs none at run time.
#pragma once

#include "support/wire.h"

// Clang's opencl-c-base.h. A zero byte follows it.
struct bytes embedded_base_header(void);

// intel_subgroups.inc and prelude.inc, likewise.
struct bytes embedded_intel_header(void);
struct bytes embedded_prelude(void);

// A relocatable object with the arithmetic that the code generator may turn into a call.
struct bytes embedded_helpers(void);
