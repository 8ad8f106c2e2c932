// Where the shadow of an access lies. Each pointer gets companions, which are computed as it is.
#pragma once

#include "compiler/passes/unset/locals.h"
#include "compiler/passes/unset/taint.h"

enum companion {
    COMPANION_SHADOW,
    COMPANION_ORIGINS,
    COMPANION_CELLS,
    COMPANION_BUFFER,
    COMPANION_BYTES,
    COMPANION_WORDS,
    COMPANION_COUNT
};

struct places {
    const struct taint *taint;
    struct local_shadows *locals;
    LLVMValueRef function;
    struct map companions[COMPANION_COUNT];
};

// Memory with no shadow has neither `shadow` nor `cells`.
struct place {
    unsigned alignment;
    bool is_volatile; // then a loop that waits for a value must read its shadow anew too

    // Private and local memory has a copy that holds the shadows of its values. Where those have
    // several origins, another has the number of each byte's.
    LLVMValueRef shadow, origins;

    // A buffer has cells, unless they are null as the kernel runs.
    LLVMValueRef cells;
    LLVMValueRef bytes, words; // from the word of `cells`. No `words` unless it starts at one

    LLVMValueRef origin; // of what is read, unless there are `origins`
};

// Leaves the builder before the access.
struct place places_find(struct places *places, LLVMValueRef access, LLVMValueRef address,
                         unsigned alignment);

// Loads from one of its pointers.
LLVMValueRef places_load(const struct place *place, LLVMTypeRef type, LLVMValueRef address,
                         unsigned alignment);

// The place that many steps further on.
struct place places_advance(struct place place, LLVMValueRef steps, unsigned step_size);
