// weft register and weft unregister: write and remove the file that names the driver to a loader.
#include "cli/paths.h"
#include "cli/subcommands.h"

#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ICD_FILE "weft.icd"

static _Noreturn void fail(const char *action, const char *path)
{
    const char *hint = errno == EACCES && geteuid() ? "; try it as root" : "";
    errx(EXIT_FAILURE, "cannot %s %s: %s%s", action, path, strerror(errno), hint);
}

static void make_folders_for(struct path file)
{
    for (char *slash = file.text; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(file.text, 0755) && errno != EEXIST)
            fail("make", file.text);
        *slash = '/';
    }
}

// A loader that reads the folder meanwhile sees the old file or the new, and never a part of one.
static bool replace_file(const char *path, struct path temporary, const char *line)
{
    int file = mkstemp(temporary.text);
    if (file < 0)
        return false;
    bool is_written = dprintf(file, "%s\n", line) > 0 && !fchmod(file, 0644);
    if (!close(file) && is_written && !rename(temporary.text, path))
        return true;
    int error = errno;
    unlink(temporary.text);
    errno = error;
    return false;
}

int subcommand_register(const struct invocation *invocation)
{
    char **folder = invocation->operands;
    const char *vendors = *folder ? *folder : SYSTEM_VENDORS;
    struct path driver = path_beside_program(DRIVER_FILE), icd = path_join(vendors, ICD_FILE);
    umask(022); // every user's programs read the folder
    make_folders_for(icd);
    if (!replace_file(icd.text, path_join(vendors, ".weft-XXXXXX"), driver.text))
        fail("write", icd.text);
    printf("%s now names %s\n", icd.text, driver.text);
    return EXIT_SUCCESS;
}

int subcommand_unregister(const struct invocation *invocation)
{
    char **folder = invocation->operands;
    struct path icd = path_join(*folder ? *folder : SYSTEM_VENDORS, ICD_FILE);
    if (!unlink(icd.text))
        printf("removed %s\n", icd.text);
    else if (errno == ENOENT)
        printf("there is no %s\n", icd.text);
    else
        fail("remove", icd.text);
    return EXIT_SUCCESS;
}
