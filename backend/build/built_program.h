// What a successful build made. backend/code/code.h has the glossary.
#pragma once

#include "compiler/abi/kernel.h"
#include "compiler/abi/launch.h"
#include "compiler/abi/variant.h"
#include "support/binary.h"
#include "support/counted.h"
#include "support/digest.h"

struct loaded;

struct shard {
    struct bytes bitcode;
    struct digest digest;
};

struct code_kernel {
    struct weft_kernel_info info;
    struct product *product;
    const struct shard *shard;
    // Lists that only grow, by compare-and-swap at their ends.
    struct loaded *_Atomic first_tier;
    struct loaded *_Atomic second_tier;
    _Atomic int forecast; // ahead.c owns it
};

// Constant once it is made, but for its kernels' lists. All its text points into `record`.
struct product {
    _Atomic uint64_t references;
    struct wire_writer record; // weftc's reply
    const char *log;
    struct bytes dependencies; // the record's list, with its count
    struct bytes description;  // the rest of the record
    struct bytes binary;
    struct binary contents; // of the binary
    char *source;           // for failure reports, or NULL
    enum weft_bounds_mode bounds;
    uint32_t width;
    uint32_t skipped; // as in struct weft_variant
    bool verify;
    bool is_fresh; // it came from the compiler, not from the cache
    bool debug;
    bool flushes_denormals;
    bool argument_info; // the application asked for it

    void *variables;
    uint64_t variables_size;
    uint64_t global_variable_bytes;
    struct shard *shards;
    struct code_kernel *kernels; // in the order of the source
    struct code_kernel **by_name;
    size_t kernel_count;
    struct product *next_dead;
};

// Takes over `record`, a reply whose status is WEFT_STATUS_DONE. Returns NULL when it is malformed,
// or when memory ran out, which sets errno.
struct product *product_create(struct wire_writer *record);

// Whether the files that it was built from are unchanged, and those that were missing still are.
bool product_is_current(const struct product *product);

struct code_kernel *product_find_kernel(const struct product *product, const char *name);

// `hook` frees what backend/code has attached to a kernel, when its product is destroyed.
void product_set_unload_hook(void (*hook)(struct code_kernel *kernel));

static inline struct product *product_retain(struct product *product)
{
    atomic_fetch_add_explicit(&product->references, 1, memory_order_relaxed);
    return product;
}

// The last release unloads the code, so a worker must not call this. Accepts NULL.
void product_release(struct product *product);

// Never unloads code. After the last release, the next thread to create or release any product
// destroys this one.
void product_release_deferred(struct product *product);
