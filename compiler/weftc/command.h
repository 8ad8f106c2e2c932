// weftc as a command that compiles files.
#pragma once

#include "compiler/weftc/flags.h"

// Returns whether all went well.
bool command_run(const struct flags *flags);
