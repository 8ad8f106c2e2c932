// The passes that look for uninitialised values as the kernel runs: see docs/check_unset.md.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_mark_unset_sources(struct kernel *kernel);
void pass_mark_unset_uses(struct kernel *kernel);
void pass_watch_unset(struct kernel *kernel);
