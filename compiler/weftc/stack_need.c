#include "compiler/weftc/stack_need.h"

#include "compiler/abi/launch.h"
#include "compiler/target/frame_sizes.h"

#include <assert.h>
#include <elf.h>
#include <llvm-c/Core.h>
#include <string.h>

#define CALL_BYTES 256 // beyond a frame: the return address, and padding to align it

struct object_file {
    char *bytes;
    const Elf64_Ehdr *header;
    const Elf64_Shdr *sections;
};

static char *contents(const struct object_file *file, unsigned section)
{
    return file->bytes + file->sections[section].sh_offset;
}

static uint64_t read_uleb128(const char **next)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        unsigned char byte = (unsigned char)*(*next)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
}

static uint64_t sum_frames(const struct object_file *file)
{
    const char *names = contents(file, file->header->e_shstrndx);
    uint64_t sum = 0;
    for (unsigned i = 0; i < file->header->e_shnum; i++) {
        if (strcmp(names + file->sections[i].sh_name, FRAME_SIZES_SECTION) != 0)
            continue;
        const char *next = contents(file, i), *end = next + file->sections[i].sh_size;
        while (next < end) {
            next += sizeof(Elf64_Addr);
            sum += read_uleb128(&next) + CALL_BYTES;
        }
    }
    return sum;
}

static char *find_symbol(const struct object_file *file, const char *name)
{
    for (unsigned i = 0; i < file->header->e_shnum; i++) {
        if (file->sections[i].sh_type != SHT_SYMTAB)
            continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)contents(file, i);
        const char *names = contents(file, file->sections[i].sh_link);
        for (size_t j = 1; j < file->sections[i].sh_size / sizeof *symbols; j++)
            if (ELF64_ST_BIND(symbols[j].st_info) == STB_GLOBAL &&
                !strcmp(names + symbols[j].st_name, name))
                return contents(file, symbols[j].st_shndx) + symbols[j].st_value;
    }
    return NULL;
}

void stack_need_record(LLVMMemoryBufferRef object)
{
    char *bytes = (char *)LLVMGetBufferStart(object);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    struct object_file file = {bytes, header, (const Elf64_Shdr *)(bytes + header->e_shoff)};
    struct weft_needs *needs = (struct weft_needs *)find_symbol(&file, WEFT_NEEDS_SYMBOL);
    assert(needs);
    if (needs->stack_bytes == WEFT_UNBOUNDED_STACK)
        return;
    needs->stack_bytes = sum_frames(&file);
    assert(needs->stack_bytes > 0);
}
