// Which bytes of a buffer have been given a value, for WEFT_CHECK. Kernels read and write the same
// cells, which compiler/abi/unset.h describes.
//
// Nothing here takes a lock. Where two threads meet, a byte may count as set too early, and never
// too late. Every span lies within its allocation, which may be NULL or one that is not followed.
#pragma once

#include "memory/allocation.h"

#include <stdint.h>

#define SET_BYTES_PER_CELL 4
#define SET_BYTES_FULL_CELL 0x0f

// Follows a new allocation, of which no byte is set. Returns false when there is no memory.
bool set_bytes_follow(struct allocation *allocation);

// For an allocation that can be written unseen from now on. All of it counts as set, for good.
void set_bytes_abandon(struct allocation *allocation);

// For an allocation that nothing refers to any more.
void set_bytes_release(struct allocation *allocation);

void set_bytes_add(struct allocation *allocation, const struct span *span);
void set_bytes_add_all(struct allocation *allocation);

// The two spans have the same sizes.
void set_bytes_copy(struct allocation *target, const struct span *to, struct allocation *source,
                    const struct span *from);

// The cell of the allocation's first word, or NULL if all its bytes are set.
uint8_t *set_bytes_cells(struct allocation *allocation);

// Marks the bytes at `offset` from the word of `cells`. It calls nothing, so a kernel may use it.
void set_bytes_mark(uint8_t *cells, int64_t offset, uint64_t bytes, bool is_set);
