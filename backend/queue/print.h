// The printf of kernels.
#pragma once

#include <stdint.h>

// Formats one call and writes it whole to the host's stdout stream. compiler/abi/print.h gives the
// layout of `values`. Returns 0, or -1 when the format is invalid or does not match the values.
// It takes locks of libc, so a time-out must not interrupt it. A bad pointer faults outside them.
int32_t print_values(const char *format, const void *values, uint64_t size);

// Call before a command that printed completes. Costs one load when nothing is waiting.
void print_flush(void);
