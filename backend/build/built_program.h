// What a successful build made: a binary and, for an executable, its kernels and variables.
#pragma once

#include "compiler/abi/kernel.h"
#include "compiler/abi/launch.h"
#include "compiler/abi/variant.h"
#include "support/binary.h"
#include "support/counted.h"
#include "support/digest.h"

struct code_object;

// Bitcode with some of the kernels, so that compiling one does not read a whole large program.
struct shard {
    struct bytes bitcode;
    struct digest digest;
};

struct built_kernel {
    struct weft_kernel_info info;
    struct built_program *program;
    const struct shard *shard;
    // backend/code owns the rest. The lists only grow, by compare-and-swap at their ends.
    struct code_object *_Atomic first_tier;
    struct code_object *_Atomic second_tier;
    struct code_object *_Atomic tracking;
    _Atomic int precompile_state;
};

// A line of the source whose stray read has been reported.
struct stray_line {
    struct stray_line *_Atomic next;
    const struct built_kernel *kernel; // stands in for a line that is unknown; otherwise NULL
    uint32_t line;
    char file[];
};

// One device's copy of the program-scope variables.
struct variable_block {
    struct variable_block *_Atomic next;
    const void *device;
    char *address;
};

// A variable that the host may name.
struct shown_variable {
    uint64_t offset, size; // in the block
    uint32_t access;       // enum weft_access bits
};

// Constant once it is made, but for its lists. All its text points into `record`.
struct built_program {
    _Atomic uint64_t references;
    struct wire_writer record; // weftc's reply
    const char *log;
    struct bytes dependencies; // the record's list, with its count
    struct bytes description;  // the rest of the record
    struct bytes binary;
    struct binary contents; // of the binary
    char *source;           // for failure reports, or NULL
    struct digest origin;   // under WEFT_CHECK: of its source, or else its binary
    enum weft_bounds_mode bounds;
    uint32_t width, plan;
    uint64_t skipped; // as in struct weft_variant
    uint32_t verify;  // the same
    bool is_fresh;    // it came from the compiler, not from the cache
    bool debug;
    bool flushes_denormals;
    bool argument_info; // the application asked for it

    struct variable_block *_Atomic variable_blocks; // grows by compare-and-swap at its end
    struct bytes variables_image;                   // a block's first bytes; the rest are zero
    struct bytes relocations;                       // the record's list, with its count
    struct bytes shown_variables;                   // the same
    uint64_t variables_size;
    uint64_t global_variable_bytes;
    struct shard *shards;
    struct built_kernel *kernels; // in the order of the source
    struct built_kernel **by_name;
    size_t kernel_count;
    struct built_kernel *constructor;       // follows those; NULL when no variable needs one
    struct stray_line *_Atomic stray_lines; // grows by compare-and-swap at its end
};

// Takes over `record`, a reply whose status is WEFT_STATUS_DONE. Returns NULL when it is malformed,
// or when memory ran out, which sets errno.
struct built_program *built_program_create(struct wire_writer *record);

// Whether the files that it was built from are unchanged, and those that were missing still are.
bool built_program_is_current(const struct built_program *program);

struct built_kernel *built_program_find_kernel(const struct built_program *program,
                                               const char *name);

bool built_program_find_variable(const struct built_program *program, const char *name,
                                 struct shown_variable *variable);

// The program-scope variables of `device`, which is any key. They are made when first asked for,
// and last as long as the program. Needs a program that has some. NULL when there is no memory.
void *built_program_variables(struct built_program *program, const void *device);

// `hook` frees what backend/code has attached to a kernel, when its program is destroyed.
void built_program_set_unload_hook(void (*hook)(struct built_kernel *kernel));

static inline struct built_program *built_program_retain(struct built_program *program)
{
    atomic_fetch_add_explicit(&program->references, 1, memory_order_relaxed);
    return program;
}

// The last release unloads the code. Accepts NULL.
void built_program_release(struct built_program *program);
