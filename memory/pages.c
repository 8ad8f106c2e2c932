#include "memory/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define GAP ((size_t)1 << 20)
// Neighbours merge only if both have huge pages or neither has, so just the large ones get them.
#define PACKED_HUGE_SIZE ((size_t)16 << 20)
#define ADVICE_GUARD 102 // MADV_GUARD_INSTALL, which older headers lack

bool pages_map(struct pages *pages, size_t size, enum pages_kind kind)
{
    if (size > SIZE_MAX / 2)
        return false;
    size_t page = (size_t)getpagesize();
    size_t alignment = kind == PAGES_HUGE ? PAGES_HUGE_SIZE : page;
    size = pages_round_up(size, page);
    size_t reserved_size = GAP + size + GAP + alignment - page;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (kind == PAGES_SPARSE ? MAP_NORESERVE : 0);
    char *reserved = mmap(NULL, reserved_size, PROT_NONE, flags, -1, 0);
    if (reserved == MAP_FAILED)
        return false;
    char *address = reserved + GAP + (-(uintptr_t)(reserved + GAP) & (alignment - 1));
    if (mprotect(address, size, PROT_READ | PROT_WRITE) != 0) {
        munmap(reserved, reserved_size);
        return false;
    }
    if (kind != PAGES_SMALL)
        madvise(address, size, kind == PAGES_HUGE ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    *pages = (struct pages){address, size, reserved, reserved_size};
    return true;
}

bool pages_map_packed(struct pages *pages, size_t size)
{
    if (size > SIZE_MAX / 2)
        return false;
    size_t page = (size_t)getpagesize();
    size = pages_round_up(size, page);
    size_t reserved_size = page + size + page;
    char *reserved =
        mmap(NULL, reserved_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reserved == MAP_FAILED)
        return false;
    madvise(reserved, reserved_size, size >= PACKED_HUGE_SIZE ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    madvise(reserved, page, ADVICE_GUARD);
    madvise(reserved + page + size, page, ADVICE_GUARD);
    *pages = (struct pages){reserved + page, size, reserved, reserved_size};
    return true;
}

void pages_unmap(struct pages *pages)
{
    if (pages->address)
        munmap(pages->reserved, pages->reserved_size);
    *pages = (struct pages){0};
}

bool pages_drop(const struct pages *pages)
{
    return madvise(pages->address, pages->size, MADV_DONTNEED) == 0;
}
