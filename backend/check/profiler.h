// WEFT_PROFILE: a folder in which every process leaves what `weft profile` makes its table from.
//
//     launches     a line for each launch: the key of its code, and its nanoseconds
//     KEY.variant  a line for the kernel's name, one for its program's file, and one for each of
//                  the flags that make weftc compile that code again
//     KEY.bin      a program's binary
#pragma once

#include "backend/queue/command.h"

bool profiler_is_on(void);

// For a launch that has run.
void profiler_note_launch(const struct command *command);
