// The library as weftc holds it: one small bitcode module for each function, with all that the
// function uses from its own source file. pack/ writes the table.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Offsets into pieces_data, so that the table needs no relocation when weftc starts.
struct piece {
    uint32_t name; // without SITE_LIBRARY_PREFIX
    uint32_t bitcode;
    uint32_t size;
    uint32_t inline_cost; // the instructions that each call adds to a kernel
};

extern const char pieces_data[];
extern const struct piece pieces_table[]; // sorted by name
extern const size_t pieces_count;

// NULL when the library has no such function.
const struct piece *pieces_find(const char *name);
