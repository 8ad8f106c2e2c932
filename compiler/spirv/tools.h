// SPIRV-Tools' C interface. Its header defines a constant, which in C every includer would export.
#pragma once

#pragma weak kDefaultMaxIdBound

#include <spirv-tools/libspirv.h>
