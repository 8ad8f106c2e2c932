// Whole files. A failure leaves its cause in errno.
#pragma once

#include "support/wire.h"

// Both append to `contents`, and leave an uncounted zero byte after it.
bool file_read(const char *path, struct wire_writer *contents);
bool file_read_descriptor(int descriptor, struct wire_writer *contents);

// Fails, rather than raise SIGXFSZ, when the process's limit on file size is in the way.
bool file_write_descriptor(int descriptor, struct bytes contents);

// A descriptor for a new file that lives in memory alone, or -1.
int file_in_memory(const char *name, struct bytes contents);
