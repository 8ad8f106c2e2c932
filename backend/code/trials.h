// Which plan is fastest depends on the data and the CPU. Where the compiler is in doubt, hot code
// meets one rival after another, on chunks of the application's launches. The cache keeps the
// verdicts.
#pragma once

#include "backend/code/code_object.h"

// Starts to watch second-tier code that no launch can see yet, from where earlier processes got to.
void trials_adopt(struct code_object *incumbent, bool is_inherited);

// The plan that has won so far, if the launch fits it.
const struct code_object *trials_leader(const struct code_object *incumbent,
                                        const struct weft_launch *launch);

// Tells how long a launch of the incumbent or of a rival ran. Never blocks.
void trials_account(struct code_object *object, const struct weft_launch *launch,
                    uint64_t nanoseconds);
