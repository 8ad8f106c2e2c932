// The passes that look for data races as the kernel runs.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_watch_races(struct kernel *kernel);
