// The few operations that built-ins cannot write in OpenCL C. The passes lower calls to them after
// inlining. Both the passes and the built-in library include this file.
#pragma once

// ulong __weft_item(int query), where `query` is a literal: one of these, plus the dimension for
// those that have one.
enum primitive_item_query {
    ITEM_LOCAL_ID = 0,
    ITEM_GLOBAL_ID = 3,
    ITEM_GROUP_ID = 6,
    ITEM_LOCAL_SIZE = 9,
    ITEM_ENQUEUED_LOCAL_SIZE = 12,
    ITEM_GLOBAL_SIZE = 15,
    ITEM_GLOBAL_OFFSET = 18,
    ITEM_GROUP_COUNT = 21,
    ITEM_WORK_DIM = 24,
    ITEM_LOCAL_LINEAR_ID,
    // Addresses, as integers.
    ITEM_WORKER,    // struct weft_worker
    ITEM_ARGUMENTS, // the argument block
    ITEM_VARIABLES, // the program's block of variables
    ITEM_VARIABLES_SIZE,
    ITEM_ARENA,     // local memory is [ITEM_ARENA, ITEM_LOCAL_END)
    ITEM_LOCAL_END, // private memory is [ITEM_LOCAL_END, ITEM_ARENA_END), and the stack
    ITEM_ARENA_END,
    ITEM_SUB_GROUP_SIZE, // no address, but the largest size
    ITEM_QUERY_COUNT
};
#define PRIMITIVE_ITEM "__weft_item"

// void __weft_barrier(void), convergent: a work-group barrier that orders all the group's memory.
#define PRIMITIVE_BARRIER "__weft_barrier"

// Metadata for the race checker, with a sum of these. A barrier or a fence that has lost it counts
// as naming both spaces.
#define PRIMITIVE_RACE_NOTE "weft.race"
enum primitive_race_note {
    NOTE_LOCAL = 1 << 0, // these two are CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE
    NOTE_GLOBAL = 1 << 1,
    NOTE_SUB_GROUP = 1 << 2, // the fence is that of a sub-group barrier
    NOTE_LEGACY = 1 << 3,    // the atomic operation is one of OpenCL C 1
    NOTE_COPY = 1 << 4,      // the access is part of an asynchronous copy
    NOTE_LIBRARY = 1 << 5,   // it is to an image, or to memory that only the library knows
};

// An order that OpenCL C does not use. It is relaxed, and gets NOTE_LEGACY.
#define PRIMITIVE_LEGACY_ORDER 1

// event_t __weft_start_copy(event_t event) gives the event of the asynchronous copy that follows,
// and void __weft_await(int count, event_t *events) comes before the barrier that waits for some.
// Only the race checker tells events apart.
#define PRIMITIVE_START_COPY "__weft_start_copy"
#define PRIMITIVE_AWAIT "__weft_await"

// global void *__weft_variables(void): ITEM_VARIABLES as a pointer.
#define PRIMITIVE_VARIABLES "__weft_variables"
// Metadata on such a call: the offset, size and name of the one variable that it is made for.
#define PRIMITIVE_VARIABLE_NOTE "weft.variable"

// int __weft_print(constant char *format, const private void *values, ulong size)
// calls weft_worker.print.
#define PRIMITIVE_PRINT "__weft_print"

// void __weft_fail_assertion(generic char *text, generic char *file, uint line, ulong x, ulong y,
// ulong z) calls weft_worker.fail_assertion.
#define PRIMITIVE_FAIL_ASSERTION "__weft_fail_assertion"

// These are convergent, and involve the active work-items of a sub-group. Where a primitive takes
// any scalar type, that follows its name, as in ".f32".
#define PRIMITIVE_LANES_PREFIX "__weft_lanes_"

// ulong ballot(int predicate) has a bit for each active work-item whose predicate is not 0.
#define PRIMITIVE_BALLOT PRIMITIVE_LANES_PREFIX "ballot"

// T shuffle(T value, uint lane) gives that lane's value. `lane` wraps at the sub-group's size.
#define PRIMITIVE_SHUFFLE PRIMITIVE_LANES_PREFIX "shuffle"

// T combine(T value, T identity, int operation, int extent, uint cluster_size), where `operation`
// and `extent` are literals.
#define PRIMITIVE_COMBINE PRIMITIVE_LANES_PREFIX "combine"
enum primitive_operation {
    OPERATION_ADD,
    OPERATION_MUL,
    OPERATION_MIN,
    OPERATION_MAX,
    OPERATION_UNSIGNED_MIN,
    OPERATION_UNSIGNED_MAX,
    OPERATION_AND,
    OPERATION_OR,
    OPERATION_XOR,
};
enum primitive_extent { EXTENT_ALL, EXTENT_CLUSTER, EXTENT_INCLUSIVE, EXTENT_EXCLUSIVE };

// float __weft_each_rsqrt(float) is within 2 ulp of 1 / sqrt(x), and may take a subnormal x for
// zero. A primitive with this prefix is arithmetic, and its vector forms add a suffix such as
// ".v16".
#define PRIMITIVE_RSQRT "__weft_each_rsqrt"
