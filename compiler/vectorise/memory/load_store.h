// One part's load or store.
#pragma once

#include "compiler/analysis/access_groups.h"
#include "compiler/analysis/small_tables.h"
#include "compiler/vectorise/emit.h"

enum { TRANSFER_MAX_COMPONENTS = 128 };

struct transfer {
    struct emitter *emitter;
    LLVMValueRef instruction;
    bool is_load;
    bool is_whole; // `vectors` are pieces of a flat vector, not components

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

// streams.c: for a bundle that moves several iterations' worth at once.
void transfer_through_row_buffer(struct transfer *transfer, const struct access_group *group,
                                 const struct addresses *addresses);

// permuted_loads.c: gathers only where the window fails.
void transfer_permuted(struct transfer *transfer, const struct small_table *table,
                       const struct addresses *addresses);

// prefetch.c: for a linear access whose first lane is at `first`. Parts must come in order.
void transfer_prefetch(const struct transfer *transfer, LLVMValueRef first, int64_t stride);

// read_ahead.c: for the same accesses, and for those whose stride a test has just confirmed.
void transfer_read_ahead(const struct transfer *transfer, LLVMValueRef first, int64_t stride);
