// Files in the cache's folder. What an entry holds behind its checksum is in reply.c.
#include "backend/build/cache.h"
#include "support/cache_folder.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <unistd.h>

static char scratch[] = "/tmp/weft-fuzz-XXXXXX";

__attribute__((constructor)) static void make_cache(void)
{
    fuzz_require(mkdtemp(scratch) && !setenv("WEFT_CACHE_DIR", scratch, 1), "there is a cache");
}

__attribute__((destructor)) static void remove_cache(void)
{
    const char *problem;
    const char *folder = cache_folder(&problem);
    cache_folder_trim(folder, 0);
    if (!chdir(folder))
        unlink(CACHE_LOCK_FILE);
    rmdir(folder);
    rmdir(scratch);
}

static void overwrite(const char *path, const char *mode, const uint8_t *data, size_t size)
{
    FILE *file = fopen(path, mode);
    fuzz_require(file && fwrite(data, 1, size, file) == size && !fclose(file),
                 "files can be written");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct digest key = {{1, 2}};
    char path[PATH_MAX];
    char lock[PATH_MAX];
    const char *problem;
    fuzz_require(cache_path(key, ".so", path), "an entry has a path");
    snprintf(lock, sizeof lock, "%s/" CACHE_LOCK_FILE, cache_folder(&problem));
    overwrite(lock, "we", data, size);

    struct wire_writer contents = {0};
    overwrite(path, "we", data, size);
    if (cache_read(key, ".so", &contents)) { // a fuzzer learns checksums from the comparisons
        struct digest checksum = digest_extend(key, data, contents.size);
        fuzz_require(contents.size + sizeof checksum == size &&
                         !memcmp(data + contents.size, &checksum, sizeof checksum),
                     "only a file with its checksum is an entry");
    }
    fuzz_require(cache_write(key, ".so", (struct bytes){(const char *)data, size}) &&
                     cache_read(key, ".so", &contents) && contents.size == size &&
                     !memcmp(contents.data, data, size),
                 "an entry reads back");
    overwrite(path, "ae", data, size);
    fuzz_require(!size || !cache_read(key, ".so", &contents), "a longer entry is refused");
    free(contents.data);
    return 0;
}
