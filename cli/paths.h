// Paths of the files that the command works with. Each function exits with a message if it fails.
#pragma once

#include <limits.h>
#include <stdio.h>

#define DRIVER_FILE "libweft.so"

struct path {
    char text[PATH_MAX];
};

struct path path_join(const char *folder, const char *name);

// The absolute path of a file that was built or installed beside this program.
struct path path_beside_program(const char *name);

// The absolute path of a file that can be read.
struct path path_of_input(const char *name);

// Creates or empties a file. Programs that are started do not inherit it.
FILE *path_open_output(const char *name);
void path_close_output(FILE *file, const char *name);

// A new, private folder, which is removed with its files at exit. Call it once.
const char *path_make_scratch(void);
