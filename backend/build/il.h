// A SPIR-V module that weftc has validated. The driver never parses one: weftc says where the
// specialisation constants are, and setting one changes its default in this copy. So the values
// reach the cache key and the compiler as part of the module.
#pragma once

#include "compiler/abi/protocol.h"
#include "support/wire.h"

struct il_constant {
    uint32_t id;
    uint32_t size;
    uint32_t offset;
    bool is_boolean;
};

// One block, to free().
struct il_module {
    char *bytes;
    size_t size;
    size_t constant_count;
    struct il_constant constants[];
};

struct il_result {
    enum weft_status status;  // whether weftc could answer
    struct il_module *module; // NULL when it could not, or when the module is not valid
    char *log;                // says why; to free(), and NULL when memory ran out
};

// The answer is cached, so a second run starts no weftc.
struct il_result il_load(struct bytes bytes);

// The first constant with that id, or NULL.
const struct il_constant *il_find(const struct il_module *module, uint32_t id);

// Sets every constant with that id and size.
void il_specialise(struct il_module *module, uint32_t id, size_t size, const void *value);
