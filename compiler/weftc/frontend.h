// From OpenCL C to an unoptimised spir64 module.
#pragma once

#include "compiler/program/options.h"
#include "compiler/weftc/clang.h"
#include "compiler/weftc/session.h"
#include "support/wire.h"

// Each path that the front end looked for on disk, whether or not it was there.
struct dependencies {
    struct wire_writer list; // a path and its struct digest for each
    size_t count;
};

struct frontend_job {
    struct clang_file source;
    const char *shown_name; // for the source in diagnostics and line tables, or NULL for its path
    const struct clang_file *headers; // by the names that #include uses
    size_t header_count;
    const struct options *options;
    struct dependencies *dependencies;
};

// Returns NULL when there is an error. The log has the diagnostics.
LLVMModuleRef frontend_compile(struct session *session, const struct frontend_job *job);
