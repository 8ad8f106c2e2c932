// Puts races into words.
#pragma once

#include "backend/check/races_state.h"

// Whether the sites of these two stamps are known to have been reported.
bool races_report_is_made(const struct races *races, uint64_t one, uint64_t other);

// For a hook: two accesses race at this byte.
void races_report(const struct racer *racer, enum weft_race_space space, uintptr_t address,
                  uint64_t earlier, uint64_t now);

// Outside any hook, or between runner_enter_driver() and runner_leave_driver().
void races_report_unawaited(struct races *races, uint64_t stamp);
