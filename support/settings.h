// WEFT_* environment settings. A bad value is reported and ignored, so read each setting once.
#pragma once

#include <stdbool.h>

// The text of a setting, or NULL when it is unset or empty.
const char *settings_text(const char *name);

long settings_integer(const char *name, long lowest, long highest, long fallback);

// The index of the setting's value in `choices`, which ends with NULL.
int settings_choice(const char *name, const char *const *choices, int fallback);

// WEFT_CHECK, which is read once.
bool settings_check(void);
