#include "backend/code/loader.h"

#include "backend/code/debugger.h"
#include "backend/code/elf_image.h"
#include "memory/pages.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// A library takes up to two of the process's mappings, of which Linux allows about 65,000. Those
// beyond this many are packed: anonymous, and with one protection for code and data, so that they
// merge with their neighbours.
#define MOST_UNPACKED 8192

struct library {
    struct debugger_entry entry;
    char *mapping;
    size_t size;      // of the mapping, in whole pages
    size_t code_size; // the same, of the part before the writable data
    bool is_packed;
    Elf64_Ehdr image[]; // the whole file
};

static atomic_uint unpacked_count;

static char *map_anonymous(char *address, size_t size)
{
    char *mapping = mmap(address, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);
    return mapping == MAP_FAILED ? NULL : mapping;
}

// The file only lends its name. Reading it into its own mapping makes each page a private copy,
// which outlives the file, as when another NFS client removes it. And where a store would raise
// SIGBUS because that has happened already, a read just fails.
static char *map_named(const char *path, size_t read_only, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return NULL;
    size_t head = pages_round_up(read_only, (size_t)getpagesize());
    char *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    if (mapping != MAP_FAILED && (pread(file, mapping, read_only, 0) != (ssize_t)read_only ||
                                  (head < size && !map_anonymous(mapping + head, size - head)))) {
        munmap(mapping, size);
        mapping = MAP_FAILED;
    }
    close(file);
    return mapping == MAP_FAILED ? NULL : mapping;
}

// Returns where the image starts, or NULL.
static char *map(struct library *library, const char *path)
{
    struct elf_extent extent = elf_image_extent(library->image);
    size_t page = (size_t)getpagesize();
    size_t alignment = pages_round_up(extent.alignment, page);
    library->size = pages_round_up(extent.whole, page) + alignment - page;
    library->code_size = pages_round_up(extent.read_only, page);
    if (path && alignment == page && !library->is_packed)
        library->mapping = map_named(path, extent.read_only, library->size);
    if (!library->mapping)
        library->mapping = map_anonymous(NULL, library->size);
    uintptr_t base = pages_round_up((uintptr_t)library->mapping, alignment);
    library->code_size += base - (uintptr_t)library->mapping;
    return (char *)base;
}

static bool make_executable(const struct library *library)
{
    char *code = library->mapping;
    size_t size = library->code_size;
    __builtin___clear_cache(code, code + size);
    if (library->is_packed ? !mprotect(code, library->size, PROT_READ | PROT_WRITE | PROT_EXEC)
                           : !mprotect(code, size, PROT_READ | PROT_EXEC))
        return true;
    // The cache is mounted noexec, or the host may not execute what it has written, as under
    // systemd's MemoryDenyWriteExecute. A file in memory is subject to neither.
    int file = file_in_memory("weft-kernel", (struct bytes){code, size});
    if (file < 0)
        return false;
    void *mapping = mmap(code, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file, 0);
    close(file);
    return mapping != MAP_FAILED;
}

static void destroy(struct library *library)
{
    if (library->mapping)
        munmap(library->mapping, library->size);
    unpacked_count -= !library->is_packed;
    free(library);
}

static struct library *fail(struct library *library, char **error, const char *what,
                            const char *why)
{
    if (asprintf(error, "cannot load its code: %s%s", what, why) < 0)
        *error = NULL;
    destroy(library);
    return NULL;
}

struct library *loader_open(struct bytes image, const char *path, const struct weft_hooks *hooks,
                            char **error)
{
    *error = NULL;
    struct library *library = malloc(sizeof *library + image.size);
    if (!library)
        return NULL;
    *library = (struct library){.entry = {.file = library->image, .file_size = image.size},
                                .is_packed = unpacked_count >= MOST_UNPACKED};
    unpacked_count += !library->is_packed;
    memcpy(library->image, image.data, image.size);
    if (!elf_image_is_whole(library->image, image.size))
        return fail(library, error, "it is not a shared object", "");
    char *base = map(library, path);
    if (!base)
        return fail(library, error, "", strerror(errno));
    elf_image_move(library->image, base);
    const char *lacking = elf_image_place(library->image, base);
    if (lacking)
        return fail(library, error, "the driver lacks ", lacking);
    struct weft_hooks *own = loader_find(library, WEFT_HOOKS_SYMBOL);
    if (own)
        *own = *hooks;
    if (!make_executable(library))
        return fail(library, error, "", strerror(errno));
    debugger_add(&library->entry);
    return library;
}

void *loader_find(const struct library *library, const char *name)
{
    return elf_image_find(library->image, name);
}

void loader_close(struct library *library)
{
    if (!library)
        return;
    debugger_remove(&library->entry);
    destroy(library);
}
