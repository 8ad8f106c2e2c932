// What one compilation of a kernel may assume about its launches. All zero assumes nothing.
#pragma once

#include <stdint.h>

enum weft_bounds_mode { WEFT_BOUNDS_OFF, WEFT_BOUNDS_DROP, WEFT_BOUNDS_FAIL, WEFT_BOUNDS_GUARD };

#define WEFT_SMALL_BYTES ((UINT64_C(1) << 32) - (1 << 16))

enum weft_assumption {
    // In each dimension offset + size < 2^31 - 2^16, and every object that the kernel can reach is
    // known to be under WEFT_SMALL_BYTES. An argument may point anywhere in its object.
    WEFT_ASSUME_SMALL = 1 << 0,
    WEFT_ASSUME_ZERO_OFFSET = 1 << 1,
    // Memory that is written is reached through no more than one buffer argument, and then in no
    // other way: not as an image or a variable, nor through a stored pointer.
    WEFT_ASSUME_DISJOINT = 1 << 2,
    // Every buffer argument is aligned to 64 bytes.
    WEFT_ASSUME_ALIGNED = 1 << 3,
    // The local size divides the global size. A known local size implies it.
    WEFT_ASSUME_UNIFORM_GROUPS = 1 << 4,
    // Every buffer argument is null, or points to the start of a buffer or allocation of a known
    // size.
    WEFT_ASSUME_AT_START = 1 << 5,
};

enum weft_verification {
    WEFT_VERIFY_CONTRACTS = 1 << 0,  // the compiler checks the IR after every pass
    WEFT_VERIFY_FOOTPRINTS = 1 << 1, // the code tests the accesses that it would leave unchecked
};

// Code leaves unchecked the accesses that are inside for the launch that it was compiled for. A
// launch that takes one outside asks again with more doubt, and at this much no launch is relied
// on.
#define WEFT_MAX_DOUBT 3

// How regions run. All but the first depart from the cost model's choice, for a trial.
enum weft_plan {
    WEFT_PLAN_ESTIMATED,
    WEFT_PLAN_SCALAR, // one work-item at a time, with LLVM vectorising its loops
    WEFT_PLAN_LANES,
    WEFT_PLAN_WIDER,    // twice the parts
    WEFT_PLAN_NARROWER, // a quarter of the parts, or half the lanes of a single one
    WEFT_PLAN_COUNT
};
#define WEFT_PLAN_NAMES "estimated", "scalar", "lanes", "wider", "narrower"

static inline const char *weft_plan_name(enum weft_plan plan)
{
    static const char *const names[] = {WEFT_PLAN_NAMES};
    return names[plan];
}

#define WEFT_MAX_KNOWN_VALUES 48

// A scalar argument, or a field of an image or sampler argument, whose value is known.
struct weft_known_value {
    uint32_t offset; // in the argument block
    uint32_t size;   // 1, 2, 4 or 8
    uint64_t bits;
};

static inline uint32_t weft_extent_hint(uint64_t size)
{
    return size >= 64 ? 64 : size >= 16 ? 16 : size >= 4 ? 4 : 1;
}

// Has no padding, and unused entries are zero, so that its bytes can be hashed and compared.
struct weft_variant {
    uint32_t assumptions;    // enum weft_assumption
    uint32_t bounds;         // enum weft_bounds_mode
    uint32_t width;          // 0 lets the compiler choose
    uint32_t local_size[3];  // all 0 when unknown
    uint32_t global_size[3]; // all 0 when unknown
    // A hint for choosing lanes, which the code does not rely on: the global size in each
    // dimension, or one thread's share of it, rounded down to 1, 4, 16 or 64. All 0 when unknown.
    uint32_t extent_hint[3];
    uint64_t skipped; // a bit for each enum weft_optimisation to leave out
    uint32_t verify;  // enum weft_verification
    uint32_t doubt;
    uint16_t tracks; // whether the code tells the driver of every access to a buffer
    uint16_t checks; // whether it looks for the faults of docs/check.md
    uint32_t plan;   // enum weft_plan, unless the width is forced
    uint32_t known_count;
    // What the last-level caches hold together, or 0 to take all data for cached.
    uint32_t cache_kibibytes;
    struct weft_known_value known[WEFT_MAX_KNOWN_VALUES];
};
