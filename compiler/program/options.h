// The options of clBuildProgram, clCompileProgram and clLinkProgram.
#pragma once

#include "compiler/program/half.h"

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdio.h>

enum denormals { DENORMALS_UNSAID, DENORMALS_FLUSH, DENORMALS_KEEP };

// What the options say about the steps after the front end. A module carries its modes with it.
struct modes {
    unsigned bounds; // enum weft_bounds_mode plus 1, or 0 when not given
    unsigned width;  // 0 when not given
    enum denormals denormals;
    bool debug;
    bool unoptimised;
    bool argument_info;
};

struct options {
    const char **front_end; // arguments for clang -cc1
    size_t front_end_count;
    unsigned language;       // of OpenCL C: 100 * major + 10 * minor
    bool is_cxx;             // it is the version of C++ for OpenCL that builds on that one
    const char *source_name; // from -s, or NULL
    enum half_mode half;
    bool warnings_are_errors;
    bool create_library;
    bool enable_link_options;
    struct modes modes;
    char *words; // the storage behind `front_end`
};

// On failure, says why in `log`. Either way, `options` is for options_free().
bool options_parse(const char *text, bool linking, struct options *options, FILE *log);
void options_free(struct options *options);

// Adds modes to those that the module carries. Linking joins them, and later ones win.
void options_add_modes(LLVMModuleRef module, struct modes modes);
struct modes options_get_modes(LLVMModuleRef module);
