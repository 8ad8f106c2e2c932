// The passes that look for uninitialised values as the kernel runs.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_watch_unset(struct kernel *kernel);
