// weft run: becomes a program, in an environment in which every loader finds only Weft.
#include "cli/paths.h"
#include "cli/subcommands.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// As in a shell.
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127

static void set(const char *name, const char *value)
{
    if (setenv(name, value, 1))
        err(EXIT_FAILURE, "cannot set %s", name);
}

static void offer_only_weft(void)
{
    // A library and not a folder, to which pyopencl's loader would add the drivers of other wheels.
    // Khronos's loader takes it for a folder, and finds nothing there.
    struct path driver = path_beside_program(DRIVER_FILE);
    set("OCL_ICD_VENDORS", driver.text);

    struct path entry = path_beside_program("libweft-khronos.so");
    if (strchr(entry.text, ':'))
        errx(EXIT_FAILURE, "loaders cannot take a path with a colon in it: %s", entry.text);
    set("OCL_ICD_FILENAMES", entry.text);
    // This would make ocl-icd accept that entry as well.
    unsetenv("OCL_ICD_ASSUME_ICD_EXTENSION");

    // DPC++ comes with a list that allows only Intel's drivers.
    set("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl");
}

int subcommand_run(char **command)
{
    offer_only_weft();
    execvp(command[0], command);
    err(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s", command[0]);
}
