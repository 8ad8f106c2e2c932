// Program binaries. Applications store them, so every later release must read this format:
//
//     "WEFTPROG", then the format version and an enum binary_type, as little-endian uint64_t
//     the options and the bitcode, each as a uint64_t size, the bytes and a zero byte
//     the XXH3-128 of all the above, low word first
#pragma once

#include "support/wire.h"

enum binary_type { BINARY_OBJECT = 1, BINARY_LIBRARY, BINARY_EXECUTABLE };

struct binary {
    enum binary_type type;
    const char *options;
    struct bytes bitcode; // from the front end, before any pass of ours
};

void binary_write(struct wire_writer *empty_writer, const struct binary *binary);

// Whether `bytes` starts as a binary does.
bool binary_is_tagged(struct bytes bytes);

// Returns NULL, or what is wrong with it. `binary` points into `bytes`.
const char *binary_read(struct bytes bytes, struct binary *binary);
