// Which memory has a shadow. A *family* is the objects that one access may choose between, as when
// two tiles are swapped. All its members have shadows of one form, or none has.
#pragma once

#include "compiler/kernel/kernel.h"

enum family_kind {
    FAMILY_PRIVATE,
    FAMILY_LOCAL,
    FAMILY_BUFFER,
    FAMILY_SET,  // constants and program-scope variables, which may join buffers
    FAMILY_LOST, // it may be written unseen, so it counts as set
};

struct family {
    struct family *merged_into;
    enum family_kind kind;
    struct list roots;
    bool is_read;
    unsigned origin; // of what is read from it, once taint_find() has run
};

struct families {
    const struct kernel *kernel;
    struct list all;
    struct map by_pointer; // from roots and addresses
};

// Of the item function, or of a copy.
struct families *families_find(const struct kernel *kernel, LLVMValueRef function);

// For a root, or an address that the function accesses.
struct family *families_of(const struct families *families, LLVMValueRef pointer);

// Whether a root is a global or constant argument, and if so which.
bool families_is_buffer(const struct kernel *kernel, LLVMValueRef root, unsigned *argument);

// Whether a root is null or unset. No access through it happens, so it is in no family.
bool families_is_nothing(LLVMValueRef root);

// The addresses that an access or a copy reads and writes, or NULL. The latter also has a length.
LLVMValueRef families_read_address(LLVMValueRef instruction);
LLVMValueRef families_written_address(LLVMValueRef instruction);
LLVMValueRef families_copied_bytes(LLVMValueRef copy);
