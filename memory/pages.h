// Mappings with a gap on each side, so that running off either end faults.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PAGES_HUGE_SIZE ((size_t)2 << 20)

enum pages_kind {
    PAGES_SMALL,
    PAGES_HUGE,
    PAGES_SPARSE, // mostly never touched, as a stack is
};

struct pages {
    char *address; // NULL when nothing is mapped
    size_t size;   // a whole number of pages
    void *reserved;
    size_t reserved_size;
};

bool pages_map(struct pages *pages, size_t size, enum pages_kind kind);

// The same, but neighbours merge into one of the mappings that Linux counts and limits. The gaps
// are one page wide, and fault only from Linux 6.13 on.
bool pages_map_packed(struct pages *pages, size_t size);

void pages_unmap(struct pages *pages);

// Gives the pages back to the system, so that they next read as zeros. It refuses locked ones.
bool pages_drop(const struct pages *pages);

static inline size_t pages_round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}
