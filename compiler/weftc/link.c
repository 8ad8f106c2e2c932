#include "compiler/weftc/link.h"

#include "compiler/program/shards.h"
#include "compiler/weftc/embedded.h"
#include "compiler/weftc/lld.h"
#include "support/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

struct needs {
    bool helpers;
    const char *maths_library; // its path, or NULL
};

static void note_undefined(const char *symbol, struct needs *needs)
{
    // Every host has these.
    if (!strcmp(symbol, "memcpy") || !strcmp(symbol, "memmove") || !strcmp(symbol, "memset"))
        return;
    needs->helpers = true;
    struct link_map *map;
    void *maths = dlopen(LIBM_SO, RTLD_LAZY);
    if (maths && dlsym(maths, symbol) && !dlinfo(maths, RTLD_DI_LINKMAP, &map))
        needs->maths_library = map->l_name;
}

static struct needs find_needs(struct bytes object)
{
    struct needs needs = {0};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object.data;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(object.data + header->e_shoff);
    for (unsigned i = 0; i < header->e_shnum; i++) {
        if (sections[i].sh_type != SHT_SYMTAB)
            continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(object.data + sections[i].sh_offset);
        const char *names = object.data + sections[sections[i].sh_link].sh_offset;
        for (size_t j = 1; j < sections[i].sh_size / sizeof *symbols; j++)
            if (symbols[j].st_shndx == SHN_UNDEF)
                note_undefined(names + symbols[j].st_name, &needs);
    }
    return needs;
}

// lld reads its inputs by name.
struct input {
    int descriptor;
    char path[32];
};

static bool open_input(struct input *input, struct bytes contents, FILE *log)
{
    input->descriptor = file_in_memory("weft-object", contents);
    if (input->descriptor < 0)
        fprintf(log, "error: cannot hand the code to the linker: %s\n", strerror(errno));
    snprintf(input->path, sizeof input->path, "/proc/self/fd/%d", input->descriptor);
    return input->descriptor >= 0;
}

LLVMMemoryBufferRef link_shared_object(LLVMMemoryBufferRef object, FILE *log)
{
    struct needs needs = find_needs(shards_bytes(object));
    struct input code = {.descriptor = -1};
    struct input helpers = {.descriptor = -1};
    // Each segment is a mapping in the host, so there are as few as can be.
    const char *arguments[20] = {"ld.lld",
                                 "-shared",
                                 "-o",
                                 "-",
                                 "--threads=1",
                                 "-Bsymbolic",
                                 "--gc-sections",
                                 "--hash-style=gnu",
                                 "--eh-frame-hdr",
                                 "--build-id",
                                 "--no-rosegment",
                                 "-znorelro",
                                 "-znow",
                                 code.path};
    size_t count = 14;
    if (needs.helpers)
        arguments[count++] = helpers.path;
    if (needs.maths_library)
        arguments[count++] = needs.maths_library;
    LLVMMemoryBufferRef linked = NULL;
    if (open_input(&code, shards_bytes(object), log) &&
        (!needs.helpers || open_input(&helpers, embedded_helpers(), log)))
        linked = lld_link(arguments, count, log);
    if (code.descriptor >= 0)
        close(code.descriptor);
    if (helpers.descriptor >= 0)
        close(helpers.descriptor);
    return linked;
}
