#include "compiler/program/table.h"

#include <stdlib.h>

void *table_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        abort();
    return memory;
}

static uint32_t *slot_of(const struct table *table, const void *key)
{
    size_t index = ((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    for (;; index++) {
        uint32_t *slot = &table->slots[index & (table->slot_count - 1)];
        if (!*slot || table->entries[*slot - 1].key == key)
            return slot;
    }
}

struct table_entry *table_find(const struct table *table, const void *key)
{
    uint32_t slot = table->count ? *slot_of(table, key) : 0;
    return slot ? &table->entries[slot - 1] : NULL;
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->slot_count = old.slot_count ? old.slot_count * 4 : 64;
    table->slots = table_allocate(table->slot_count, sizeof *table->slots);
    table->entries = table_allocate(table->slot_count / 2, sizeof *table->entries);
    for (size_t i = 0; i < old.count; i++) {
        table->entries[i] = old.entries[i];
        *slot_of(table, old.entries[i].key) = (uint32_t)i + 1;
    }
    table_free(&old);
}

bool table_add(struct table *table, void *key, uint64_t value)
{
    if (table->count == table->slot_count / 2)
        grow(table);
    uint32_t *slot = slot_of(table, key);
    if (*slot)
        return false;
    table->entries[table->count] = (struct table_entry){key, value};
    *slot = (uint32_t)++table->count;
    return true;
}

void table_free(struct table *table)
{
    free(table->entries);
    free(table->slots);
    *table = (struct table){0};
}
