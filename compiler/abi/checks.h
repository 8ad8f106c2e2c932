// What checked code tells the driver. Its tables hold no pointers, which would need relocations.
#pragma once

#include "compiler/abi/races.h"
#include "compiler/abi/unset.h"
#include <stdint.h>

enum weft_violation_kind {
    WEFT_VIOLATION_READ,
    WEFT_VIOLATION_WRITE,
    WEFT_VIOLATION_BARRIER,   // only some work-items of a group reached it
    WEFT_VIOLATION_FOOTPRINT, // an access is not where the compiler claimed: a fault of Weft's
};

enum weft_object_kind {
    WEFT_OBJECT_ARGUMENT,
    WEFT_OBJECT_LOCAL,
    WEFT_OBJECT_PRIVATE,
    WEFT_OBJECT_PROGRAM_SCOPE,
    WEFT_OBJECT_UNKNOWN, // the pointer leads into nothing that the kernel was given
};

// What a pointer leads into.
struct weft_object {
    uint32_t kind;     // enum weft_object_kind
    uint32_t argument; // for WEFT_OBJECT_ARGUMENT
    char name[];       // of a variable; empty when unknown
};

// An access as the source has it.
struct weft_site {
    uint32_t kind; // enum weft_violation_kind
    uint32_t line; // 0 when unknown
    uint32_t file; // bytes from this site to the file's name, or 0 for the program's own text
    uint32_t
        is_reported;  // set by the driver. Only the sites that may not fail a launch are writable
    uint64_t bytes;   // 0 when they are counted at run time
    int64_t distance; // in bytes, from the offset that its check tests
};

// One test, of several sites in several work-items. Those form `rows` rows of `length`, and their
// indices differ by `strides` from lane to lane, from each `lanes` to the next, and between rows.
struct weft_check {
    int64_t strides[3];
    uint32_t length, lanes, rows;
    uint32_t dimension, row_dimension;
    uint32_t shift; // an index counts units of 1 << shift bytes, from the object's start
    uint64_t site_count;
    struct weft_site sites[];
};

// As a global id, in a function that stays a call and so does not know its work-item.
#define WEFT_UNKNOWN_ITEM UINT64_MAX

#define WEFT_IDLE_OFFSET INT64_MIN // of a lane that is off

// In the footprint of a variant that checks, a WEFT_STEP_CONSTANT with these bits as its `detail`
// is a *caption* for the access steps after it. Its number is their line, or 0.
enum weft_caption {
    WEFT_CAPTION = 1 << 0,
    WEFT_CAPTION_ATOMIC = 1 << 1,
    WEFT_CAPTION_EITHER = 1 << 2, // only one of those steps stands for a real access
};

// Code that needs these exports them as null pointers, and the driver sets them when it loads it.
#define WEFT_HOOKS_SYMBOL "weft_hooks"
struct weft_hooks {
    // Some access of the check is outside its object of `size` bytes. The index and the id are the
    // first work-item's. This does not return.
    void (*fail)(const struct weft_check *check, const struct weft_object *object, uint64_t index,
                 uint64_t size, uint64_t bytes, uint64_t x, uint64_t y, uint64_t z);

    // Makes a read at each of the `lanes` offsets from the `start` of an object, with zeros for the
    // bytes outside it, and for all of them if `start` is NULL. In `results`, the first
    // `element_size` bytes of all lanes come first, then the next. A read that has no byte inside
    // is reported, unless `site` is NULL or its offset is WEFT_IDLE_OFFSET.
    void (*read_strays)(struct weft_site *site, const struct weft_object *object, uint64_t size,
                        const char *start, const int64_t *offsets, void *results, uint64_t bytes,
                        uint64_t element_size, uint64_t lanes);

    // Comes before each access that may be to a buffer or an image, with the enum weft_access bits
    // of what it does, in a variant that tracks bytes. It need not return.
    void (*track)(const void *address, uint64_t bytes, uint32_t access);

    // These two are for a variant that checks, and return. The first tells of an access that is
    // not all inside its object, and the second of a group, by its first work-item.
    void (*note_stray)(struct weft_site *site, const struct weft_object *object, uint64_t size,
                       int64_t offset, uint64_t bytes, uint64_t x, uint64_t y, uint64_t z);
    void (*note_barrier)(struct weft_site *site, uint64_t x, uint64_t y, uint64_t z);

    struct weft_races_hooks races;
    struct weft_unset_hooks unset;
};
