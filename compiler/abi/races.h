// What code that looks for data races tells the driver. docs/check_races.md has the whole design.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum weft_race_space { WEFT_RACE_LOCAL, WEFT_RACE_GLOBAL, WEFT_RACE_SPACE_COUNT };
enum { WEFT_RACE_BOTH_SPACES = 1 << WEFT_RACE_LOCAL | 1 << WEFT_RACE_GLOBAL };

// An access is a sum of the first two, and a plain read has neither.
enum weft_race_action {
    WEFT_RACE_WRITE = 1 << 0,
    WEFT_RACE_ATOMIC = 1 << 1,
    WEFT_RACE_RELEASE = 1 << 2, // before an atomic write
    WEFT_RACE_ACQUIRE,          // after an atomic read
    WEFT_RACE_FENCE,
    WEFT_RACE_SUB_GROUP_BARRIER,
    // The address is the event of an asynchronous copy, and the bytes count the group's copies.
    WEFT_RACE_START_COPY,
    WEFT_RACE_WAIT, // for a list of that many events, from the next barrier on
    // Before a call to a function that was not inlined. That reports WEFT_RACE_CALLER as its item.
    WEFT_RACE_CALL,
};

// Whether two accesses to one byte race unless they are ordered.
static inline bool weft_race_conflicts(unsigned one, unsigned other)
{
    return (one | other) & WEFT_RACE_WRITE && !(one & other & WEFT_RACE_ATOMIC);
}

enum weft_race_trait {
    WEFT_RACE_RELEASES = 1 << 0,
    WEFT_RACE_ACQUIRES = 1 << 1,
    WEFT_RACE_LEGACY = 1 << 2, // an atomic operation of OpenCL C 1, which can name no order
    WEFT_RACE_NARROW = 1 << 3, // its scope is no wider than its group
    WEFT_RACE_COPIES = 1 << 4, // it is part of an asynchronous copy
    // Only a whole kernel has these.
    WEFT_RACE_SUB_GROUP_BARRIERS = 1 << 5,
    WEFT_RACE_GROUPS = 1 << 6, // see weft_race_event.items
};

// All that does the same on one line of the source.
struct weft_race_site {
    uint32_t line;  // 0 when unknown
    uint32_t file;  // bytes from the table's start to the name, or 0 for the program's own text
    uint32_t bytes; // 0 when they are counted at run time
    uint8_t action; // enum weft_race_action
    uint8_t spaces; // a bit for each that it may be in, or that it orders
    uint16_t traits;
};

// Code exports this if it has any site. The first site is not used.
#define WEFT_RACE_SITES_SYMBOL "weft_race_sites"
struct weft_race_sites {
    uint32_t count;
    uint32_t traits; // of all of them, and of the kernel
    uint32_t sub_group_size;
    struct weft_race_site sites[];
};

// With it come the local variables, which follow the local arguments in the arena, and the
// program-scope variables.
#define WEFT_RACE_LOCALS_SYMBOL "weft_race_locals"
#define WEFT_RACE_GLOBALS_SYMBOL "weft_race_globals"
struct weft_race_variables {
    uint64_t count;
    uint64_t size, alignment; // of the local ones together
    struct weft_race_variable {
        uint64_t offset, size;
        uint64_t name; // bytes from the table's start
    } variables[];
};

// A number for each lane: those of `each`, or evenly spaced ones where that is NULL.
struct weft_race_lanes {
    uint64_t first, step;
    const uint64_t *each;
};

#define WEFT_RACE_CALLER UINT64_MAX
#define WEFT_RACE_MOST_VALUE_BYTES 128 // for each of several lanes

// What the lanes of one vector are about to do.
struct weft_race_event {
    uint64_t site;
    uint64_t lanes; // a bit for each that is on
    uint64_t phase; // 32 bits for each space count the barriers so far that have named it
    uint64_t bytes;
    // With WEFT_RACE_GROUPS, the linear id of the group, above as many bits as the local linear id
    // may need, and that id. Otherwise the global linear id.
    struct weft_race_lanes items;
    struct weft_race_lanes addresses; // an access to 0 is none
    // What a plain write stores, or NULL. Each lane's value is cut into elements. The first element
    // of all lanes comes first, and each next one is `pitch` bytes further on.
    const char *values;
    uint64_t element_size, pitch;
};

struct weft_races_hooks {
    // It makes a write itself, so that whoever writes next can compare values.
    void (*watch)(const struct weft_race_event *event);
};
