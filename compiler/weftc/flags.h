// weftc's command line.
#pragma once

#include "compiler/abi/kernel.h"
#include "compiler/weftc/lower.h"

enum flags_action {
    ACTION_COMPILE,
    ACTION_DESCRIBE,
    ACTION_WRITE_BINARY,
    ACTION_SERVE,
    ACTION_SHOW_CACHE,
    ACTION_CLEAR_CACHE,
};

struct flags {
    enum flags_action action;
    char **files;
    size_t file_count;
    struct wire_writer options; // build options, ending in a zero byte
    const char *kernel;         // NULL for all
    const char *output_path;    // NULL for standard output
    enum lower_output output;
    const char *stop_after;
    struct weft_variant variant; // without the known values, which depend on the kernel
    const char *known[WEFT_MAX_KNOWN_VALUES];
    size_t known_count;
    bool report;
    bool timed;
};

// Ends the program on a bad flag, or on one that only asks for text, such as --help.
void flags_parse(int count, char **words, struct flags *flags);

// Adds the --known values to `variant`. Returns false, with a message, when one does not fit.
bool flags_add_known(const struct flags *flags, const struct weft_kernel_info *kernel,
                     struct weft_variant *variant);
