#include "cli/paths.h"

#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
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
