// What code that looks for uninitialised values tells the driver: see docs/check_unset.md.
#pragma once

#include <stdint.h>

// The shadow of a buffer has a byte, a *cell*, for each word of this many bytes. Bit N of a cell
// says that byte N of the word is set. So a store of whole words needs no atomic operation.
#define WEFT_UNSET_WORD 4
#define WEFT_UNSET_FULL_CELL 0x0f

// The most that a launch's local arguments take together, without the padding between them.
#define WEFT_UNSET_LOCAL_BYTES (256 << 10)

enum weft_unset_use { WEFT_UNSET_BRANCH, WEFT_UNSET_ADDRESS, WEFT_UNSET_STORE };

// A place where a value has to be set.
struct weft_unset_site {
    uint64_t reported; // by the driver: a bit for each origin's number, modulo 64
    uint32_t use;      // enum weft_unset_use
    uint32_t line;     // 0 when unknown
    char file[];       // empty for the program's own text
};

// A variable or an argument that unset values may come from.
struct weft_unset_origin {
    uint32_t kind;       // enum weft_object_kind
    uint32_t argument;   // for WEFT_OBJECT_ARGUMENT
    uint32_t line;       // of its declaration; 0 when unknown
    uint32_t name, file; // bytes from the table's start to these texts, which may be empty
};

// An origin's number is its index. The first is of an unknown object.
struct weft_unset_origins {
    uint32_t count;
    struct weft_unset_origin origins[];
};

struct weft_unset_hooks {
    // The work-item with this global id has used an unset value.
    void (*report)(struct weft_unset_site *site, const struct weft_unset_origins *table,
                   uint32_t origin, uint64_t x, uint64_t y, uint64_t z);

    // Gives the cell of the word that a buffer argument points to, or NULL if the launch need not
    // follow that buffer. The answer is the same throughout a launch.
    void (*find_cells)(uint32_t argument, uint8_t **cells);

    // Notes a write at `offset` bytes from the word of `cells`. `shadow` has a bit for each unset
    // bit of the value, and is 0 for one of more than 8 bytes.
    void (*note_write)(uint8_t *cells, int64_t offset, uint64_t bytes, uint64_t shadow);

    // This argument may be written unseen, so all of its buffer counts as set from now on.
    void (*give_up)(uint32_t argument);
};
