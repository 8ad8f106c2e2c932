// The kernels that a program has run, from the files that backend/check/profiler.h describes.
#pragma once

#include <stddef.h>
#include <stdint.h>

// One compilation of a kernel.
struct variant {
    uint64_t key;
    uint64_t launches, nanoseconds;
    char **lines; // of its file, and then NULL
};

// Kernels of one name share a row.
struct kernel_row {
    const char *name;
    uint64_t launches, nanoseconds;
    double compile_microseconds;
    const struct variant *busiest;
};

struct kernel_table {
    struct variant *variants;
    size_t variant_count;
    struct kernel_row *rows; // the longest first
    size_t row_count;
};

struct kernel_table kernel_table_read(const char *folder);
void kernel_table_free(struct kernel_table *table);
