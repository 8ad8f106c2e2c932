#include "tests/no_memory/refusals.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>

// These functions run before a sanitizer has started, and after it has let go of a thread.
#if __has_attribute(disable_sanitizer_instrumentation)
#define BARE __attribute__((disable_sanitizer_instrumentation))
#else
#define BARE __attribute__((no_sanitize("address", "thread")))
#endif
#define INTERPOSED BARE __attribute__((visibility("default")))

// The allocator behind ours is the sanitizer's, if there is one. dlsym() may itself allocate.
#define DECLARE_NEXT(name, result, ...)                                                            \
    result __libc_##name(__VA_ARGS__);                                                             \
    __attribute__((weak)) result __interceptor_##name(__VA_ARGS__)
#define NEXT(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

DECLARE_NEXT(malloc, void *, size_t);
DECLARE_NEXT(calloc, void *, size_t, size_t);
DECLARE_NEXT(realloc, void *, void *, size_t);
DECLARE_NEXT(memalign, void *, size_t, size_t);
DECLARE_NEXT(free, void, void *);

enum { MOST_WATCHED = 1024 };

static struct refusal_plan plan;
static atomic_bool active;
static atomic_long requests;
static atomic_long refused[REFUSAL_KIND_COUNT];

static _Thread_local bool exempt;
static _Thread_local bool watching;
static void *_Atomic watched[MOST_WATCHED];
static atomic_size_t watched_end;
static uintptr_t linker_start, linker_size;

BARE void refusals_begin(struct refusal_plan new_plan)
{
    plan = new_plan;
    requests = 0;
    for (int i = 0; i < REFUSAL_KIND_COUNT; i++)
        refused[i] = 0;
    active = true;
}

BARE void refusals_pause(bool paused)
{
    active = !paused;
}

BARE long refusals_made(enum refusal_kind kind)
{
    return refused[kind];
}

bool refusals_any(void)
{
    return refusals_made(REFUSAL_BLOCK) || refusals_made(REFUSAL_MAPPING) ||
           refusals_made(REFUSAL_THREAD);
}

BARE static bool refuses(enum refusal_kind kind)
{
    if (!active || exempt || !plan.first || (plan.threads_only && kind != REFUSAL_THREAD))
        return false;
    long request = ++requests;
    if (request < plan.first || (request > plan.first && !plan.lasting))
        return false;
    refused[kind]++;
    errno = ENOMEM;
    return true;
}

static int find_linker(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (object->dlpi_addr != getauxval(AT_BASE))
        return 0;
    linker_start = object->dlpi_addr;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD)
            linker_size = object->dlpi_phdr[i].p_vaddr + object->dlpi_phdr[i].p_memsz;
    return 1;
}

void refusals_watch_this_thread(void)
{
    dl_iterate_phdr(find_linker, NULL);
    watching = true;
}

BARE long refusals_live_blocks(void)
{
    long count = 0;
    for (size_t i = 0; i < watched_end; i++)
        count += watched[i] != NULL;
    return count;
}

BARE static void *remember(void *block, const void *caller)
{
    if (!block || !watching || (uintptr_t)caller - linker_start < linker_size)
        return block;
    size_t slot = 0;
    while (watched[slot])
        if (++slot == MOST_WATCHED)
            abort();
    watched[slot] = block;
    if (slot >= watched_end)
        watched_end = slot + 1;
    return block;
}

BARE static void forget(const void *block)
{
    for (size_t i = 0; block && i < watched_end; i++)
        if (watched[i] == block)
            watched[i] = NULL;
}

INTERPOSED void *malloc(size_t size)
{
    if (refuses(REFUSAL_BLOCK))
        return NULL;
    return remember(NEXT(malloc)(size), __builtin_return_address(0));
}

INTERPOSED void *calloc(size_t count, size_t size)
{
    if (refuses(REFUSAL_BLOCK))
        return NULL;
    return remember(NEXT(calloc)(count, size), __builtin_return_address(0));
}

INTERPOSED void *realloc(void *block, size_t size)
{
    if (refuses(REFUSAL_BLOCK))
        return NULL;
    forget(block);
    return remember(NEXT(realloc)(block, size), __builtin_return_address(0));
}

INTERPOSED void *reallocarray(void *block, size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? NULL : realloc(block, size);
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size)
{
    return refuses(REFUSAL_BLOCK) ? NULL : NEXT(memalign)(alignment, size);
}

INTERPOSED void free(void *block)
{
    forget(block);
    NEXT(free)(block);
}

__attribute__((weak)) __typeof__(mmap) __interceptor_mmap;
__attribute__((weak)) __typeof__(mprotect) __interceptor_mprotect;
__attribute__((weak)) __typeof__(pthread_create) __interceptor_pthread_create;
__attribute__((weak)) __typeof__(pthread_getattr_np) __interceptor_pthread_getattr_np;

#define FIND_NEXT(name) (__interceptor_##name ?: (__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static __typeof__(mmap) *next_mmap;
static __typeof__(mprotect) *next_mprotect;
static __typeof__(pthread_create) *next_pthread_create;
static __typeof__(pthread_getattr_np) *next_pthread_getattr_np;

// Early, since dlsym() takes the dynamic linker's lock and clears dlerror().
BARE __attribute__((constructor)) static void find_next_functions(void)
{
    next_mmap = FIND_NEXT(mmap);
    next_mprotect = FIND_NEXT(mprotect);
    next_pthread_create = FIND_NEXT(pthread_create);
    next_pthread_getattr_np = FIND_NEXT(pthread_getattr_np);
}

INTERPOSED void *mmap(void *address, size_t size, int access, int flags, int file, off_t offset)
{
    if (refuses(REFUSAL_MAPPING))
        return MAP_FAILED;
    return (next_mmap ?: FIND_NEXT(mmap))(address, size, access, flags, file, offset);
}

// Making reserved addresses writable is when the system commits memory.
INTERPOSED int mprotect(void *address, size_t size, int access)
{
    if (refuses(REFUSAL_MAPPING))
        return -1;
    return (next_mprotect ?: FIND_NEXT(mprotect))(address, size, access);
}

INTERPOSED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*function)(void *), void *argument)
{
    if (refuses(REFUSAL_THREAD))
        return EAGAIN;
    return next_pthread_create(thread, attributes, function, argument);
}

// A sanitizer asks this as each thread starts, and ends the process if it finds no memory.
INTERPOSED int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    exempt = true;
    int error = (next_pthread_getattr_np ?: FIND_NEXT(pthread_getattr_np))(thread, attributes);
    exempt = false;
    return error;
}
