// Memory that lasts for one compilation, with the list and the map that passes keep in it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Zeroed, and never NULL: weftc ends when memory does, which fails the one build.
void *scratch_allocate(size_t count, size_t size);
#define SCRATCH_NEW(type, count) ((type *)scratch_allocate(count, sizeof(type)))

char *scratch_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

// The end of each kernel's passes and of each request calls this.
void scratch_release(void);

// For work that is repeated often: releases only what was allocated since the level was taken. No
// older list or map may have grown in between.
struct scratch_level {
    struct chunk *chunk;
    size_t used;
};
struct scratch_level scratch_level(void);
void scratch_release_to(struct scratch_level level);

// All zero is an empty list.
struct list {
    void **items;
    unsigned count, capacity;
};

void list_add(struct list *list, void *item);
bool list_has(const struct list *list, const void *item);

// Also visits items that are added on the way.
#define LIST_EACH(type, item, list)                                                                \
    for (unsigned item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                 \
        for (type item; item##_index < (list).count && (item = (list).items[item##_index], true);  \
             item##_index++)

// From pointers to pointers. All zero is an empty map.
struct map {
    struct map_entry *entries;
    unsigned count, capacity;
};

// NULL when the key is absent.
void *map_get(const struct map *map, const void *key);
void map_put(struct map *map, const void *key, void *value);

// Uses the map as a set. Returns whether the key is new.
bool map_mark(struct map *map, const void *key);

// Adds the item unless it is in the set `seen`, which it then joins.
void list_add_once(struct list *list, struct map *seen, void *item);
