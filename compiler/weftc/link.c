#include "compiler/weftc/link.h"

#include "compiler/program/shards.h"
#include "compiler/weftc/embedded.h"
#include "compiler/weftc/lld.h"
#include "support/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct needs {
    bool helpers;
    bool has_debug_information;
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
        needs.has_debug_information |= sections[i].sh_type == SHT_RELA &&
                                       !(sections[sections[i].sh_info].sh_flags & SHF_ALLOC);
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

// lld reads by name, and /proc/self/fd may not be mounted. So weftc is linked with --wrap=open, and
// a name of this form stands for a descriptor.
#define DESCRIPTOR_PREFIX "weft-descriptor:"

static bool is_linking; // an #include of such a name must not get a descriptor

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)
int __real_open(const char *path, int flags, mode_t mode);

int __wrap_open(const char *path, int flags, mode_t mode)
{
    if (!is_linking || strncmp(path, DESCRIPTOR_PREFIX, strlen(DESCRIPTOR_PREFIX)) != 0)
        return __real_open(path, flags, mode);
    return dup((int)strtol(path + strlen(DESCRIPTOR_PREFIX), NULL, 10));
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)

struct named_file {
    int descriptor;
    char path[32];
};

static struct named_file name_file(struct bytes contents)
{
    struct named_file file = {.descriptor = file_in_memory("weft-object", contents)};
    snprintf(file.path, sizeof file.path, DESCRIPTOR_PREFIX "%d", file.descriptor);
    return file;
}

// lld writes a named output through a temporary file beside it, so this takes standard output.
static bool run_linker(const struct needs *needs, const char *code, const char *helpers, int output,
                       FILE *log)
{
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
                                 code};
    size_t count = 0;
    while (arguments[count])
        count++;
    // With these the driver moves the debug information to where it has loaded the code.
    if (needs->has_debug_information)
        arguments[count++] = "--emit-relocs";
    if (needs->helpers)
        arguments[count++] = helpers;
    if (needs->maths_library)
        arguments[count++] = needs->maths_library;
    fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    if (saved < 0)
        return false;
    is_linking = true;
    bool linked = dup2(output, STDOUT_FILENO) >= 0 && lld_link(arguments, count, log);
    is_linking = false;
    dup2(saved, STDOUT_FILENO);
    close(saved);
    return linked && lseek(output, 0, SEEK_SET) == 0;
}

LLVMMemoryBufferRef link_shared_object(LLVMMemoryBufferRef object, FILE *log)
{
    struct needs needs = find_needs(shards_bytes(object));
    struct named_file code = name_file(shards_bytes(object));
    struct named_file helpers = name_file(needs.helpers ? embedded_helpers() : (struct bytes){0});
    struct named_file output = name_file((struct bytes){0});
    LLVMMemoryBufferRef linked = NULL;
    struct wire_writer image = {0};
    if (code.descriptor < 0 || helpers.descriptor < 0 || output.descriptor < 0)
        fprintf(log, "error: cannot hand the code to the linker: %s\n", strerror(errno));
    else if (run_linker(&needs, code.path, helpers.path, output.descriptor, log) &&
             file_read_descriptor(output.descriptor, &image))
        linked = LLVMCreateMemoryBufferWithMemoryRangeCopy(image.data, image.size, "");
    free(image.data);
    close(code.descriptor);
    close(helpers.descriptor);
    close(output.descriptor);
    return linked;
}
