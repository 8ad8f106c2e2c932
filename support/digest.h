// 128-bit hashes, for cache keys and checksums. They detect accidents, not attacks.
#pragma once

#include "support/wire.h"

struct digest {
    uint64_t words[2];
};

struct digest digest_of(struct bytes bytes);

// The digest of all that `earlier` covers, followed by these bytes.
struct digest digest_extend(struct digest earlier, const void *data, size_t size);

static inline bool digest_equal(struct digest left, struct digest right)
{
    return left.words[0] == right.words[0] && left.words[1] == right.words[1];
}

// What an #include would find at `path` now: a file's contents, a folder, or nothing.
struct digest digest_of_path(const char *path);
