// A kernel test is one file, with a kernel called `test` and lines that say how to launch it:
//
//     //! arguments: zeros(400) ints(100, -5, 5) int(100)
//     //! launch: global(128) local(32) offset(3)
//
// docs/testing.md lists them all.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SCRIPT_MAX_ARGUMENTS 24
#define SCRIPT_MAX_LAUNCHES 8
#define SCRIPT_MAX_NUMBERS 8

enum argument_kind {
    ARGUMENT_ZEROS,
    ARGUMENT_BYTES,
    ARGUMENT_ALIGNED,
    ARGUMENT_INTS,
    ARGUMENT_FLOATS,
    ARGUMENT_SAME,
    ARGUMENT_LOCAL,
    ARGUMENT_INT,
    ARGUMENT_STRUCT,
};

struct script_argument {
    enum argument_kind kind;
    int32_t numbers[SCRIPT_MAX_NUMBERS];
    size_t size;
};

struct script_launch {
    unsigned dimensions;
    size_t global[3], local[3], offset[3];
    bool driver_chooses_local;
    int32_t values[SCRIPT_MAX_NUMBERS]; // for the first `int` arguments, in place of their own
    unsigned value_count;
};

struct script {
    const char *path;
    char *source;
    char options[256];
    bool has_divergent_barriers, has_strays, is_generated;
    struct script_argument arguments[SCRIPT_MAX_ARGUMENTS];
    struct script_launch launches[SCRIPT_MAX_LAUNCHES];
    unsigned argument_count, launch_count;
};

// The caller frees the source.
struct script script_read(const char *path);

bool script_is_buffer(const struct script_argument *argument);

// The bytes of an `int` or `struct` argument in one launch.
const void *script_value(const struct script *script, const struct script_launch *launch,
                         unsigned index);

// A buffer's initial contents, which end where an unmapped page begins, or for `aligned` start
// where one ends. The rest of its pages is its margin, which holds a pattern.
void *script_map_buffer(const struct script *script, unsigned index);
bool script_margin_is_intact(const struct script_argument *argument, const void *data);
void script_unmap_buffer(const struct script_argument *argument, void *data);
