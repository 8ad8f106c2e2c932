// What clBuildProgram, clCompileProgram and clLinkProgram do: everything short of machine code.
#pragma once

#include "compiler/abi/kernel.h"
#include "compiler/abi/protocol.h"
#include "compiler/program/variables.h"
#include "compiler/weftc/frontend.h"
#include "support/binary.h"

struct build_input {
    enum weft_input form;
    const char *name;   // for diagnostics and line tables
    struct bytes bytes; // a zero byte follows them
};

struct build_job {
    enum binary_type goal; // -create-library turns an executable into a library
    bool linking;          // the options are clLinkProgram's
    const char *options;
    const struct build_input *inputs;
    size_t input_count;
    const struct clang_file *headers;
    size_t header_count;
    const char *debug_path; // what to call the source under -g, or NULL
};

struct build {
    enum binary_type type;
    struct wire_writer binary;
    struct dependencies dependencies;
    struct modes modes;
    // The rest is for executables.
    struct variables variables;
    struct weft_kernel_info *kernels;
    size_t kernel_count;
    struct bytes bitcode;       // without the variables that were moved
    bool bitcode_is_binary;     // it is the same as the binary's
    LLVMMemoryBufferRef buffer; // holds the bitcode, unless an input does
};

// Whatever the status, `build` is for build_free(). It lives no longer than the session and the
// job.
enum weft_status build_run(struct session *session, const struct build_job *job,
                           struct build *build);
void build_free(struct build *build);
