// A shared object as weftc links it: with no constructors and no thread-local data, and with its
// writable sections on pages after all the others.
#pragma once

#include "support/wire.h"

#include <elf.h>

// What it takes in memory, in bytes.
struct elf_extent {
    size_t read_only; // this much, from its start, lies as it does in the file
    size_t whole;
    size_t alignment;
};

// In all of these, `image` is the start of the whole file.
bool elf_image_is_whole(const Elf64_Ehdr *image, size_t size);
struct elf_extent elf_image_extent(const Elf64_Ehdr *image);

// Changes every address in the file, its debug information too, to where it will lie.
void elf_image_move(Elf64_Ehdr *image, char *base);

// Copies a moved image to its place, and relocates it. Returns NULL, or what it lacks for that.
const char *elf_image_place(const Elf64_Ehdr *image, char *base);

// The address of what a moved image exports under this name, or NULL.
void *elf_image_find(const Elf64_Ehdr *image, const char *name);
