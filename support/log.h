// Messages on standard error. Each is one write, so threads do not interleave.
#pragma once

#include <stdbool.h>

// Always printed: for failures and bad settings alone.
void log_failure(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Printed when WEFT_LOG is set.
void log_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool log_enabled(void);
