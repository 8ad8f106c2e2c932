// From one kernel of an executable to a code object.
#pragma once

#include "compiler/abi/launch.h"
#include "compiler/abi/variant.h"
#include "compiler/weftc/session.h"
#include "support/wire.h"

// The name of the step before the first pass, for `stop_after`.
#define LOWER_FRONT_END "front-end"

enum lower_output { LOWER_SHARED_OBJECT, LOWER_ASSEMBLY, LOWER_IR };

struct lower_job {
    struct bytes bitcode;
    const char *kernel;
    const struct weft_variant *variant;
    const struct weft_launch *launch; // see struct pipeline_job
    size_t argument_bytes;            // of that launch
    enum lower_output output;
    const char *stop_after; // for LOWER_IR: a pass, or NULL for the last
    FILE *report;           // or NULL
};

// Returns NULL when there is an error, which is in the log.
LLVMMemoryBufferRef lower_kernel(struct session *session, const struct lower_job *job);
