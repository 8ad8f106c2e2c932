// The disk cache. It is optional: whatever goes wrong, a read misses and a write is dropped.
//
// An entry is a file named by its key. It holds its contents and then a checksum, so that profilers
// can read an entry with a shared object where it lies.
#pragma once

#include "support/digest.h"

#include <limits.h>

// Returns false when there is no cache.
bool cache_path(struct digest key, const char *suffix, char path[PATH_MAX]);

// Replaces what `contents` holds.
bool cache_read(struct digest key, const char *suffix, struct wire_writer *contents);
bool cache_write(struct digest key, const char *suffix, struct bytes contents);

// A file with no checksum, for other programs to read.
void cache_write_plain(struct digest key, const char *suffix, struct bytes contents);

// Drops every later write of this process.
void cache_stop_writing(void);
bool cache_is_writable(void);

// Waits until no other thread or process is making this entry. Read it again afterwards.
int cache_claim(struct digest key);
void cache_unclaim(int claim);
