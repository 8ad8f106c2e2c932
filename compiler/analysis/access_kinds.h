// How the lanes of a load or store lie in memory.
#pragma once

#include "compiler/analysis/shapes.h"

enum access_kind {
    ACCESS_SCALAR,      // one address
    ACCESS_CONSECUTIVE, // each component is one vector, forwards or backwards
    ACCESS_STRIDED,     // a few vectors cover them all, and shuffles sort them
    ACCESS_GATHER,      // one instruction for each component takes a vector of addresses
    ACCESS_PIECEWISE,   // one access for each lane
};

// What each lane moves.
struct access_type {
    bool is_load;
    unsigned components, element_size;
};
struct access_type access_of(LLVMValueRef instruction);

// The type as one integer, where its components are small enough to be moved together.
struct access_type access_packed(struct access_type type);

struct access {
    enum access_kind kind;
    struct access_type type; // perhaps packed
    unsigned factor;         // of ACCESS_STRIDED: elements from one lane to the next
};

// The access that these many bytes between lanes allow. SHAPE_IRREGULAR is allowed too.
struct access access_classify(struct access_type type, unsigned lanes, int64_t stride);

// Whether a load or store can be done for many lanes at once.
bool access_can_widen(LLVMValueRef instruction);

// Whether the lanes' operands of an atomic operation on one address can be combined first.
bool access_can_combine(const struct shapes *shapes, LLVMValueRef atomic);

// Whether an instruction is an atomic update whose operands can be combined, and by what.
bool access_is_associative(LLVMValueRef atomic);
LLVMAtomicRMWBinOp access_combining(LLVMAtomicRMWBinOp operation);

// Whether a load or store moves a vector that is kept whole, and how it then does so.
bool access_is_whole(const struct shapes *shapes, LLVMValueRef instruction);
struct access access_classify_whole(struct access_type type, int64_t stride);
