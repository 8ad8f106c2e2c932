// What many buffers take of the process's memory and of its mappings.
#include "tests/api/rig.h"

#include <unistd.h>

enum { TILE = 520 * 520 * 4 };

static long resident_bytes(void)
{
    char *totals = harness_read_file("/proc/self/statm");
    long pages = strtol(strchr(totals, ' '), NULL, 10);
    free(totals);
    return pages * getpagesize();
}

static void *allocate(size_t size)
{
    void *bytes = clSVMAlloc(harness_context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
    if (!bytes)
        harness_abandon("no memory for %zu bytes", size);
    return bytes;
}

static void free_all(void **blocks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        clSVMFree(harness_context(), blocks[i]);
    CHECK_CL(EXTENSION(clTrimPoolWEFT)(harness_context(), 0));
}

// A sanitizer's shadow of the bytes would be resident too.
__attribute__((no_sanitize("address", "thread"))) static void touch(volatile char *bytes,
                                                                    size_t size)
{
    for (size_t i = 0; i < size; i += 1024)
        bytes[i] = 1;
}

TEST(buffers_take_little_more_than_their_size)
{
    static const size_t sizes[] = {800 << 10, 1 << 20, TILE, 1600 << 10, 2100 << 10};
    void *blocks[63];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        long before = resident_bytes();
        for (size_t j = 0; j < COUNT_OF(blocks); j++)
            touch(blocks[j] = allocate(sizes[i]), sizes[i]);
        size_t taken = (size_t)(resident_bytes() - before) / COUNT_OF(blocks);
        CHECK_THAT(taken < sizes[i] / 10 * 13, "%zu bytes take %zu", sizes[i], taken);
        free_all(blocks, COUNT_OF(blocks));
    }
}

static long count_mappings(void)
{
    long count = 0;
    char *maps = harness_read_file("/proc/self/maps");
    for (const char *line = maps; (line = strchr(line, '\n')); line++)
        count++;
    free(maps);
    return count;
}

static void check_many(cl_pool_mode_weft mode, size_t even_size, size_t odd_size)
{
    static void *blocks[40000];
    CHECK_CL(EXTENSION(clSetPoolModeWEFT)(harness_context(), mode));
    long before = count_mappings();
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = allocate(i % 2 ? odd_size : even_size);
    long taken = count_mappings() - before;
    CHECK_THAT(taken < 20000, "they take %ld mappings", taken);
    // Packed memory, too, is whole and apart.
    for (size_t i = COUNT_OF(blocks) - 4; i < COUNT_OF(blocks); i++)
        memset(blocks[i], (int)(i % 4), i % 2 ? odd_size : even_size);
    for (size_t i = COUNT_OF(blocks) - 4; i < COUNT_OF(blocks); i++)
        CHECK(*(char *)blocks[i] == (char)(i % 4) &&
              !memcmp(blocks[i], (char *)blocks[i] + 1, (i % 2 ? odd_size : even_size) - 1));
    free_all(blocks, COUNT_OF(blocks));
    CHECK(count_mappings() < before + 1000);
    CHECK_CL(EXTENSION(clSetPoolModeWEFT)(harness_context(), CL_POOL_MODE_DEFAULT_WEFT));
}

TEST(many_buffers_leave_the_host_its_mappings)
{
    check_many(CL_POOL_MODE_DEFAULT_WEFT, TILE, 2 * TILE);
    check_many(CL_POOL_MODE_PERSISTENT_WEFT, 100, 100000);
}
