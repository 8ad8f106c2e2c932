// A kernel's *footprint*: the bytes that a box of groups may access. The compiler describes it as a
// short program of steps, which support/footprint.c evaluates for a launch.
//
// A step's value stands for the value in every work-item and iteration at once. It is an exact
// integer that agrees with the kernel's own in the low `bits`, so sums and products need no care
// for wrapping. Only AS_SIGNED, AS_UNSIGNED and ASSUME need the true value, and they prove it.
#pragma once

#include <stdint.h>

enum weft_step_kind {
    WEFT_STEP_CONSTANT,    // `number`
    WEFT_STEP_ARGUMENT,    // at offset `number` in the argument block
    WEFT_STEP_LAUNCH_WORD, // at offset `number` in struct weft_launch
    WEFT_STEP_GROUP_ID,    // these four are of dimension `detail`
    WEFT_STEP_LOCAL_ID,
    WEFT_STEP_GLOBAL_ID,
    WEFT_STEP_LOCAL_SIZE,
    WEFT_STEP_ANY,     // such as a loaded value
    WEFT_STEP_BETWEEN, // any value from the constant `left` to the constant `right`

    WEFT_STEP_AS_SIGNED, // `left`, as a number of `bits`
    WEFT_STEP_AS_UNSIGNED,
    WEFT_STEP_ADD,
    WEFT_STEP_SUBTRACT,
    WEFT_STEP_MULTIPLY,
    WEFT_STEP_SHIFT_LEFT,
    WEFT_STEP_AND,
    WEFT_STEP_XOR, // or `or`
    // The operands of these are true values.
    WEFT_STEP_SHIFT_RIGHT,
    WEFT_STEP_QUOTIENT,
    WEFT_STEP_REMAINDER,
    WEFT_STEP_MINIMUM,
    WEFT_STEP_MAXIMUM,

    WEFT_STEP_ASSUME, // that `left` has the enum weft_relation `detail` to `right`
    WEFT_STEP_MARK,
    WEFT_STEP_FORGET, // what was assumed since the mark `left`

    // A choice is an arm for each alternative `right`, under that one's assumptions. `left` is the
    // previous arm, or the step itself for the first.
    WEFT_STEP_ARM,
    WEFT_STEP_CHOICE, // among the arms up to `left`

    // How often a loop has repeated. What it takes to repeat is assumed between the mark `right`
    // and END_TRIPS, which bounds `left` by that and forgets it.
    WEFT_STEP_TRIPS,
    WEFT_STEP_END_TRIPS,
    // Any other variable of a loop. It starts as `left`, and is taken to move as the enum
    // weft_motion `detail` says. END_VARIABLE proves that of `left` from its next value `right`.
    WEFT_STEP_VARIABLE,
    WEFT_STEP_END_VARIABLE,

    // The steps before step `right` may be taken once for each iteration of a short loop, with its
    // variables as STATEs. Those start as `left`, and are `right` if that is not done, or if
    // `detail` is set and they have several values. The NEXT of a state `left` is `right`.
    // REPEAT ends the steps that lead to the next iteration, and forgets since the mark `left`.
    WEFT_STEP_UNROLL,
    WEFT_STEP_STATE,
    WEFT_STEP_NEXT,
    WEFT_STEP_REPEAT,
    WEFT_STEP_SKIP, // may go on at step `right`, if no work-item gets here

    // `right` bytes at offset `left`, with the enum weft_access bits `bits`. The code leaves these
    // unchecked. The first two are in argument `detail`, at offset `number` in the argument block.
    WEFT_STEP_BUFFER_ACCESS,
    WEFT_STEP_LOCAL_ACCESS,
    WEFT_STEP_ARRAY_ACCESS, // in a variable of `number` bytes
    // Any part of that buffer may be accessed in the ways `bits`.
    WEFT_STEP_CHECKED_ACCESS,
    WEFT_STEP_KIND_COUNT
};

enum weft_relation {
    WEFT_EQUAL,
    WEFT_UNEQUAL,
    WEFT_SIGNED_BELOW,
    WEFT_SIGNED_AT_MOST,
    WEFT_UNSIGNED_BELOW,
    WEFT_UNSIGNED_AT_MOST,
};

enum weft_motion { WEFT_RISES, WEFT_FALLS_TO_ZERO, WEFT_WANDERS };

struct weft_step {
    uint8_t kind, bits;
    uint16_t left, right; // steps, and earlier ones unless their kind says otherwise
    uint16_t detail;
    int64_t number;
};

#define WEFT_MAX_STEPS (1 << 15)

// Exported by code with bounds checks, which may run only where all these accesses are inside.
#define WEFT_FOOTPRINT_SYMBOL "weft_footprint"
struct weft_footprint_program {
    uint64_t count;
    struct weft_step steps[];
};

// Bytes from where an argument points. It is empty when first >= end.
struct weft_byte_range {
    int64_t first, end;
};

// Of one argument. With WEFT_VERIFY_FOOTPRINTS the argument block is followed, at the next multiple
// of 8, by one of these for each argument, and the code tests its accesses against them.
struct weft_footprint {
    struct weft_byte_range read, written;
};
