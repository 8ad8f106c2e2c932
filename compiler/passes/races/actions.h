// What a kernel does that bears on races: its accesses to shared memory, and all that orders them.
#pragma once

#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/race_calls.h"

struct action {
    LLVMValueRef instruction;
    LLVMValueRef address;       // or NULL. For a stray read, the start of its object
    struct weft_race_site site; // with no line or file yet
};

// Of struct action, in the order of the code. A copy of memory is a read and then a write. Atomic
// operations are there as accesses, with the traits that tell what they order.
struct list actions_find(LLVMValueRef function);

static inline bool actions_is_access(const struct action *action)
{
    return action->site.action < WEFT_RACE_RELEASE;
}

// The spaces that a work-group barrier names. 0 for any other instruction.
unsigned actions_barrier_spaces(LLVMValueRef instruction);

// Whether only one work-item reaches the memory of a pointer's root, or none writes it.
bool actions_is_unshared(LLVMValueRef root);
