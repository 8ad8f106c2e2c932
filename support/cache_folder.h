// Where the disk cache is, and how much it holds. The driver and weftc's commands share this.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The one file in the folder that is not an entry.
#define CACHE_LOCK_FILE "lock"

// The folder, made if need be. It is this user's alone, since it holds code that gets loaded.
// Returns NULL and sets `problem` when there is none to use. Only the first call does any work.
const char *cache_folder(const char **problem);

// WEFT_CACHE_SIZE, in bytes.
uint64_t cache_folder_limit(void);

struct cache_usage {
    size_t entries;
    uint64_t bytes;
};

// Removes the entries that were used longest ago, until at most `bytes` are left.
struct cache_usage cache_folder_trim(const char *folder, uint64_t bytes);
