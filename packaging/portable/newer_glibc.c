// What Debian's static LLVM, libstdc++ and libgcc use of a glibc newer than 2.28, for the portable
// weftc. Weft's own code uses none of it.
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

// Zero is always safe: reference counts are then updated atomically.
char __libc_single_threaded;

uint32_t arc4random(void)
{
    uint32_t number;
    if (TEMP_FAILURE_RETRY(getrandom(&number, sizeof number, 0)) != sizeof number)
        abort(); // as glibc's does, since it has no way to fail
    return number;
}

// LLVM's timers read only the bytes in use.
struct mallinfo2 mallinfo2(void)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    return (struct mallinfo2){.uordblks = (unsigned)mallinfo().uordblks};
#pragma GCC diagnostic pop
}

struct search {
    uintptr_t address;
    void *unwind_table;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    bool holds_address = false;
    search->unwind_table = NULL;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD)
            holds_address |= search->address - start < segment->p_memsz;
        else if (segment->p_type == PT_GNU_EH_FRAME)
            search->unwind_table = (void *)start;
    }
    return holds_address;
}

// libgcc's unwinder reads only the table's address.
int _dl_find_object(void *address, struct dl_find_object *result)
{
    struct search search = {.address = (uintptr_t)address};
    if (!dl_iterate_phdr(search_object, &search))
        return -1;
    *result = (struct dl_find_object){.dlfo_eh_frame = search.unwind_table};
    return 0;
}
