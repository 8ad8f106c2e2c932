#include "backend/code/elf_image.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/param.h>

#if defined(__x86_64__)
enum {
    RELOCATION_RELATIVE = R_X86_64_RELATIVE,
    RELOCATION_ABSOLUTE = R_X86_64_64,
    RELOCATION_DATA_SLOT = R_X86_64_GLOB_DAT,
    RELOCATION_JUMP_SLOT = R_X86_64_JUMP_SLOT,
};
#else
enum {
    RELOCATION_RELATIVE = R_AARCH64_RELATIVE,
    RELOCATION_ABSOLUTE = R_AARCH64_ABS64,
    RELOCATION_DATA_SLOT = R_AARCH64_GLOB_DAT,
    RELOCATION_JUMP_SLOT = R_AARCH64_JUMP_SLOT,
};
#endif

static Elf64_Shdr *section_at(const Elf64_Ehdr *image, size_t index)
{
    return (Elf64_Shdr *)((char *)image + image->e_shoff) + index;
}

static void *contents_of(const Elf64_Ehdr *image, size_t index)
{
    return (char *)image + section_at(image, index)->sh_offset;
}

// Only the system's loader reads the dynamic section, and leaving it out often saves a page.
static bool is_loaded(const Elf64_Shdr *section)
{
    return (section->sh_flags & SHF_ALLOC) && section->sh_type != SHT_DYNAMIC;
}

static bool has_address(const Elf64_Ehdr *image, const Elf64_Sym *symbol)
{
    return symbol->st_shndx < image->e_shnum &&
           (section_at(image, symbol->st_shndx)->sh_flags & SHF_ALLOC);
}

bool elf_image_is_whole(const Elf64_Ehdr *image, size_t size)
{
    return size >= sizeof *image && !memcmp(image->e_ident, ELFMAG, SELFMAG) &&
           image->e_shoff <= size && image->e_shnum * sizeof(Elf64_Shdr) <= size - image->e_shoff;
}

struct elf_extent elf_image_extent(const Elf64_Ehdr *image)
{
    struct elf_extent extent = {0};
    for (size_t i = 0; i < image->e_shnum; i++) {
        const Elf64_Shdr *section = section_at(image, i);
        if (!is_loaded(section))
            continue;
        size_t end = section->sh_addr + section->sh_size;
        extent.whole = MAX(extent.whole, end);
        extent.alignment = MAX(extent.alignment, section->sh_addralign);
        if (!(section->sh_flags & SHF_WRITE))
            extent.read_only = MAX(extent.read_only, end);
    }
    return extent;
}

static void move_symbols(Elf64_Ehdr *image, size_t index, uintptr_t base)
{
    Elf64_Sym *symbols = contents_of(image, index);
    for (size_t i = 0; i < section_at(image, index)->sh_size / sizeof *symbols; i++)
        if (has_address(image, &symbols[i]))
            symbols[i].st_value += base;
}

// The linker has applied these relocations, and kept them to show where the addresses are.
static void move_debug_information(Elf64_Ehdr *image, size_t index, uintptr_t base)
{
    const Elf64_Shdr *section = section_at(image, index);
    const Elf64_Rela *relocations = contents_of(image, index);
    const Elf64_Sym *symbols = contents_of(image, section->sh_link);
    for (size_t i = 0; i < section->sh_size / sizeof *relocations; i++) {
        if (ELF64_R_TYPE(relocations[i].r_info) != RELOCATION_ABSOLUTE ||
            !has_address(image, &symbols[ELF64_R_SYM(relocations[i].r_info)]))
            continue;
        char *place = (char *)contents_of(image, section->sh_info) + relocations[i].r_offset;
        uint64_t address;
        memcpy(&address, place, sizeof address);
        address += base;
        memcpy(place, &address, sizeof address);
    }
}

void elf_image_move(Elf64_Ehdr *image, char *base)
{
    Elf64_Phdr *segments = (Elf64_Phdr *)((char *)image + image->e_phoff);
    for (size_t i = 0; i < image->e_phnum; i++)
        segments[i].p_paddr = segments[i].p_vaddr += (uintptr_t)base;
    for (size_t i = 0; i < image->e_shnum; i++) {
        Elf64_Shdr *section = section_at(image, i);
        if (section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM)
            move_symbols(image, i, (uintptr_t)base);
        if (section->sh_flags & SHF_ALLOC)
            section->sh_addr += (uintptr_t)base;
        else if (section->sh_type == SHT_RELA &&
                 !(section_at(image, section->sh_info)->sh_flags & SHF_ALLOC))
            move_debug_information(image, i, (uintptr_t)base);
    }
}

// Anything but these three is a function of libm, which is rare. So most code loads with no lock of
// the system's loader, which a host holds for as long as its constructors run.
static void *find_import(const char *name)
{
    if (!strcmp(name, "memcpy"))
        return (void *)memcpy;
    if (!strcmp(name, "memmove"))
        return (void *)memmove;
    return !strcmp(name, "memset") ? (void *)memset : dlsym(RTLD_DEFAULT, name);
}

static const char *name_of(const Elf64_Ehdr *image, size_t table, const Elf64_Sym *symbol)
{
    return (const char *)contents_of(image, section_at(image, table)->sh_link) + symbol->st_name;
}

static const char *relocate(const Elf64_Ehdr *image, size_t table, const Elf64_Rela *relocation,
                            char *base)
{
    const Elf64_Sym *symbol =
        (const Elf64_Sym *)contents_of(image, table) + ELF64_R_SYM(relocation->r_info);
    uint64_t address;
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case RELOCATION_RELATIVE:
        address = (uintptr_t)base;
        break;
    case RELOCATION_ABSOLUTE:
    case RELOCATION_DATA_SLOT:
    case RELOCATION_JUMP_SLOT:
        address = symbol->st_shndx == SHN_UNDEF
                      ? (uintptr_t)find_import(name_of(image, table, symbol))
                      : symbol->st_value;
        if (!address && ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
            return name_of(image, table, symbol);
        break;
    default:
        return "a kind of relocation";
    }
    address += (uint64_t)relocation->r_addend;
    memcpy(base + relocation->r_offset, &address, sizeof address);
    return NULL;
}

const char *elf_image_place(const Elf64_Ehdr *image, char *base)
{
    for (size_t i = 0; i < image->e_shnum; i++) {
        const Elf64_Shdr *section = section_at(image, i);
        if (is_loaded(section) && section->sh_type != SHT_NOBITS)
            memcpy((void *)section->sh_addr, contents_of(image, i), section->sh_size);
    }
    const char *lacking = NULL;
    for (size_t i = 0; i < image->e_shnum; i++) {
        const Elf64_Shdr *section = section_at(image, i);
        if (!is_loaded(section) || section->sh_type != SHT_RELA)
            continue;
        const Elf64_Rela *relocations = contents_of(image, i);
        for (size_t j = 0; !lacking && j < section->sh_size / sizeof *relocations; j++)
            lacking = relocate(image, section->sh_link, &relocations[j], base);
    }
    return lacking;
}

void *elf_image_find(const Elf64_Ehdr *image, const char *name)
{
    for (size_t i = 0; i < image->e_shnum; i++) {
        if (section_at(image, i)->sh_type != SHT_DYNSYM)
            continue;
        const Elf64_Sym *symbols = contents_of(image, i);
        for (size_t j = 0; j < section_at(image, i)->sh_size / sizeof *symbols; j++)
            if (has_address(image, &symbols[j]) && !strcmp(name_of(image, i, &symbols[j]), name))
                return (void *)symbols[j].st_value;
    }
    return NULL;
}
