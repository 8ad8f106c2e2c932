// One part's load or store.
#pragma once

#include "compiler/analysis/access_kinds.h"
#include "compiler/vectorise/memory/addresses.h"

enum { TRANSFER_MAX_COMPONENTS = 128 };

struct transfer {
    struct emitter *emitter;
    LLVMValueRef instruction;
    bool is_load;
    bool is_whole; // `vectors` are slices of whole vectors, not components
    bool streams;  // past the caches

    unsigned part, lanes, components, alignment;
    LLVMTypeRef wide_type;
    int64_t element_size;
    int64_t offset; // of the first component, from the instruction's address
    LLVMValueRef mask;
    LLVMValueRef vectors[TRANSFER_MAX_COMPONENTS]; // what is stored, or what was loaded
};

struct access_type transfer_type(const struct transfer *transfer);

// The same transfer with the type that access_classify() chose, and its result back again.
struct transfer transfer_pack(const struct transfer *transfer, struct access_type type);
void transfer_unpack(struct transfer *transfer, const struct transfer *packed);

// Loads the lanes' one value, or stores `value`.
LLVMValueRef transfer_scalar(const struct transfer *transfer, LLVMValueRef address,
                             LLVMValueRef value);
// For a stride that needs no gather or scatter.
void transfer_regular(struct transfer *transfer, LLVMValueRef address, int64_t stride);
void transfer_scattered(struct transfer *transfer, const struct addresses *addresses);

// Carry what an arm of a choice loads to its end. The variables start as NULL.
void transfer_keep(const struct transfer *transfer, LLVMValueRef *variables);
void transfer_fetch(struct transfer *transfer, const LLVMValueRef *variables);
