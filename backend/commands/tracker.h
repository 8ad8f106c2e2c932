// Follows, byte by byte, what one launch does to memory that has failed. A region of that memory
// has a bit for each byte, which is set while the byte is failed. Regions may overlap, as they do
// for a buffer that is passed twice, since each of them hears of every access.
#pragma once

#include "memory/allocation.h"
#include "memory/failure.h"

struct tracker;

// With room for `region_limit` regions. These two fail when there is no memory.
struct tracker *tracker_create(uint32_t region_limit);
bool tracker_add(struct tracker *tracker, struct allocation *allocation, const char *first,
                 const char *end);

// Accepts NULL.
void tracker_destroy(struct tracker *tracker);

// Many threads may call these three at once. The first two take no lock and call nothing, so a
// signal may end them anywhere.
bool tracker_has_failed(const struct tracker *tracker, const void *address, uint64_t bytes);
void tracker_note_write(const struct tracker *tracker, const void *address, uint64_t bytes);
// The root of a byte that is still failed, retained, or NULL if another command has healed them.
struct failure *tracker_find(const struct tracker *tracker, const void *address, uint64_t bytes);

// Heals the bytes that were written, if they had already failed when `stamp` was taken.
void tracker_heal(const struct tracker *tracker, uint64_t stamp);
