// Whether a launch *fits* a code object: every access that the code leaves unchecked is inside its
// object. Evaluating a footprint may take milliseconds, so the latest answers are kept.
#pragma once

#include "compiler/abi/footprint.h"
#include "compiler/abi/launch.h"

#include <stdatomic.h>
#include <stdbool.h>

enum fit_answer { FIT_NO, FIT_YES, FIT_NO_MEMORY };

// All zero for code that has no footprint, which every launch fits.
struct fit {
    const struct weft_footprint_program *program;
    const char *kernel_name;
    uint32_t claim_count; // of the accesses that a launch may take outside
    bool reads_sizes;     // of the launch, as the kernel does
    bool uses_groups;     // and not only global ids
    uint32_t input_count;
    struct fit_input *inputs;  // what the answer depends on, besides the launch's sizes
    _Atomic uint64_t *answers; // each is a version, the answer, the sizes and the inputs' ranges
    _Atomic uint32_t next_replaced;
    _Atomic uint32_t failed_guesses, pause; // of ranges of scalars
};

// Returns false when there is no memory. `program` may be NULL.
bool fit_init(struct fit *fit, const struct weft_footprint_program *program,
              const char *kernel_name);
void fit_destroy(struct fit *fit);

enum fit_answer fit_test_claims(struct fit *fit, const struct weft_launch *launch);

// Any thread may call it, and it takes no lock. The launch's sizes are known, and not empty.
static inline enum fit_answer fit_test(struct fit *fit, const struct weft_launch *launch)
{
    return fit->claim_count ? fit_test_claims(fit, launch) : FIT_YES;
}

// Evaluates it anew, and gives the footprints of `count` arguments unless `arguments` is NULL.
enum fit_answer fit_evaluate(const struct fit *fit, const struct weft_launch *launch,
                             struct weft_footprint *arguments, uint32_t count);
