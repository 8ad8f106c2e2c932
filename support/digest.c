#include "support/digest.h"

#include "support/clock.h"
#include "support/file.h"

#include <stdlib.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct digest digest_of(struct bytes bytes)
{
    XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
    return (struct digest){{hash.low64, hash.high64}};
}

struct digest digest_extend(struct digest earlier, const void *data, size_t size)
{
    struct digest pair[2] = {earlier, digest_of((struct bytes){data, size})};
    return digest_of((struct bytes){(const char *)pair, sizeof pair});
}

struct digest digest_of_path(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return (struct digest){{0, 0}};
    if (S_ISDIR(status.st_mode))
        return (struct digest){{0, 1}};
    // A pipe or an unreadable file never matches what was seen before.
    struct digest digest = {{1, clock_now()}};
    struct wire_writer contents = {0};
    if (S_ISREG(status.st_mode) && file_read(path, &contents))
        digest = digest_of(wire_written(&contents));
    free(contents.data);
    return digest;
}
