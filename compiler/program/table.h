// A map from addresses to numbers that keeps its entries in order of arrival, so that walking it
// while adding to it makes a work list.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table_entry {
    void *key;
    uint64_t value;
};

// Starts as all zero.
struct table {
    struct table_entry *entries;
    size_t count;
    uint32_t *slots; // an entry's index plus one, or 0
    size_t slot_count;
};

struct table_entry *table_find(const struct table *table, const void *key);

// Returns false, and changes nothing, when the key is already there.
bool table_add(struct table *table, void *key, uint64_t value);

void table_free(struct table *table);

// calloc() that ends weftc when there is no memory, as LLVM does.
void *table_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
