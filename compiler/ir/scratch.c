#include "compiler/ir/scratch.h"

#include "compiler/ir/heap.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 256 * 1024 };

// Under ASan a chunk starts poisoned, and a gap that stays so lies before each allocation.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 32 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
enum { GAP_BYTES = 0 };
#endif

struct chunk {
    struct chunk *previous;
    size_t used, size;
    _Alignas(16) char bytes[];
};

struct map_entry {
    const void *key;
    void *value;
};

static struct chunk *newest;

void *scratch_allocate(size_t count, size_t size)
{
    size_t wanted;
    if (__builtin_mul_overflow(count, size, &wanted) || wanted > SIZE_MAX / 2)
        heap_exhausted();
    size_t bytes = GAP_BYTES + ((wanted + 15) & ~(size_t)15);
    if (!newest || newest->used + bytes > newest->size) {
        size_t room = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        struct chunk *chunk = heap_allocate(1, sizeof *chunk + room);
        ASAN_POISON_MEMORY_REGION(chunk->bytes, room);
        chunk->previous = newest;
        chunk->size = room;
        newest = chunk;
    }
    char *start = newest->bytes + newest->used + GAP_BYTES;
    newest->used += bytes;
    ASAN_UNPOISON_MEMORY_REGION(start, wanted);
    return start;
}

char *scratch_format(const char *format, ...)
{
    va_list measured, printed;
    va_start(measured, format);
    va_copy(printed, measured);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    char *text = SCRATCH_NEW(char, size);
    vsnprintf(text, size, format, printed);
    va_end(printed);
    va_end(measured);
    return text;
}

struct scratch_level scratch_level(void)
{
    return (struct scratch_level){newest, newest ? newest->used : 0};
}

void scratch_release_to(struct scratch_level level)
{
    while (newest != level.chunk) {
        struct chunk *previous = newest->previous;
        free(newest);
        newest = previous;
    }
    if (!newest)
        return;
    char *start = newest->bytes + level.used;
    size_t size = newest->used - level.used;
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    memset(start, 0, size);
    ASAN_POISON_MEMORY_REGION(start, size);
    newest->used = level.used;
}

void scratch_release(void)
{
    scratch_release_to((struct scratch_level){0});
}

void list_add(struct list *list, void *item)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        void **items = SCRATCH_NEW(void *, list->capacity);
        for (unsigned i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = item;
}

bool list_has(const struct list *list, const void *item)
{
    for (unsigned i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return true;
    return false;
}

static struct map_entry *find(const struct map *map, const void *key)
{
    unsigned index = (unsigned)(((uintptr_t)key * 0x9e3779b97f4a7c15U) >> 32);
    for (;; index++) {
        struct map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

void *map_get(const struct map *map, const void *key)
{
    return map->count ? find(map, key)->value : NULL;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 4 * old.capacity : 16;
    map->entries = SCRATCH_NEW(struct map_entry, map->capacity);
    for (unsigned i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(map, old.entries[i].key) = old.entries[i];
}

void map_put(struct map *map, const void *key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct map_entry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (struct map_entry){key, value};
}

bool map_mark(struct map *map, const void *key)
{
    if (map_get(map, key))
        return false;
    map_put(map, key, map);
    return true;
}

void list_add_once(struct list *list, struct map *seen, void *item)
{
    if (map_mark(seen, item))
        list_add(list, item);
}
