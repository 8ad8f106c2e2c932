#include "cli/paths.h"

#include <dirent.h>
#include <err.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

struct path path_join(const char *folder, const char *name)
{
    struct path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        errx(EXIT_FAILURE, "the path is too long: %s", folder);
    return path;
}

struct path path_beside_program(const char *name)
{
    // The path that was given to exec, which unlike /proc/self/exe needs nothing to be mounted.
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    struct path program;
    if (!realpath(started_as, program.text))
        err(EXIT_FAILURE, "cannot find %s", started_as);
    struct path path = path_join(dirname(program.text), name);
    if (access(path.text, R_OK))
        err(EXIT_FAILURE, "cannot read %s", path.text);
    return path;
}

struct path path_of_input(const char *name)
{
    struct path path;
    struct stat status;
    if (!realpath(name, path.text) || access(path.text, R_OK) || stat(path.text, &status))
        err(EXIT_FAILURE, "cannot read %s", name);
    if (!S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode))
        errx(EXIT_FAILURE, "cannot read %s: each process needs to, so it must be a file", name);
    return path;
}

FILE *path_open_output(const char *name)
{
    FILE *file = fopen(name, "we");
    if (!file)
        err(EXIT_FAILURE, "cannot write %s", name);
    return file;
}

void path_close_output(FILE *file, const char *name)
{
    bool has_failed = ferror(file);
    if (fclose(file) || has_failed)
        err(EXIT_FAILURE, "cannot write %s", name);
}

static struct path scratch;

static void remove_scratch(void)
{
    DIR *folder = opendir(scratch.text);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(scratch.text);
}

const char *path_make_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    struct path pattern = path_join(parent && *parent ? parent : "/tmp", "weft-XXXXXX");
    if (!mkdtemp(pattern.text) || !realpath(pattern.text, scratch.text))
        err(EXIT_FAILURE, "cannot make the folder %s", pattern.text);
    atexit(remove_scratch);
    return scratch.text;
}
