// The race checker's calls on their way through the passes.
//
// A *watch* is a call that tells the driver what one work-item is about to do. Its callee has a
// body that does so, and the vectoriser makes one call to the driver for each vector of them.
#pragma once

#include "compiler/abi/races.h"
#include "compiler/kernel/kernel.h"

// Metadata on each access to the shadow of unset values, which is not the program's own.
#define RACES_UNWATCHED "weft.shadow"

// The operands of a watch. All are i64 but the address, and the value that only a plain write has:
// an integer, or a vector of them.
enum { WATCH_SITE, WATCH_PHASE, WATCH_BYTES, WATCH_ITEM, WATCH_ADDRESS, WATCH_VALUE };

// `operands[WATCH_VALUE]` may be NULL.
void races_build_watch(LLVMValueRef *operands);
// The same for a write of any length, which stays a call for each work-item. Its value is a pointer
// to the bytes, or one byte for them all, or NULL.
void races_build_long_watch(LLVMValueRef *operands);

bool races_is_watch(LLVMValueRef instruction); // and not a long one

// The fields of a struct weft_race_event, as i64 or pointers. NULL stands for 0.
struct race_lanes {
    LLVMValueRef first, step, each;
};
struct race_event {
    LLVMValueRef site, lanes, phase, bytes;
    struct race_lanes items, addresses;
    LLVMValueRef values, element_size, pitch;
};

// `room` is memory for the event.
void races_call_driver(const struct race_event *event, LLVMValueRef room);

struct race_variable {
    const char *name; // as clang has it
    uint64_t offset, size;
};

// Exports a struct weft_race_variables, from a list of struct race_variable.
void races_export_variables(const char *symbol, const struct list *variables, uint64_t size,
                            uint64_t alignment);
// Once they have their places. It does nothing for a kernel with no site.
void races_export_locals(const struct kernel *kernel);
