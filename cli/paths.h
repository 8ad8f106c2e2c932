// Paths of the files that the command works with. Each function exits with a message if it fails.
#pragma once

#include <limits.h>

#define DRIVER_FILE "libweft.so"

struct path {
    char text[PATH_MAX];
};

struct path path_join(const char *folder, const char *name);

// The absolute path of a file that was built or installed beside this program.
struct path path_beside_program(const char *name);
