// Whether lanes beat scalar code can depend on the data and the CPU. Where the compiler is in
// doubt, hot code is timed against a rival of the other kind, on chunks of the application's
// launches.
#pragma once

#include "backend/code/code_object.h"

// Starts to watch second-tier code that no launch can see yet. If an earlier process made it,
// loads the rival that it may have made too.
void trials_adopt(struct code_object *incumbent, bool is_inherited);

// Tells how long a launch ran. Never blocks.
void trials_account(struct code_object *incumbent, const struct weft_launch *launch,
                    uint64_t nanoseconds);
