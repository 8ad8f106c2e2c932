// Fits Debian's static hwloc, which was built for programs on Debian, into the portable driver.
// The build gives the prefix private_hwloc_ to its references to four of the C library's names.
#include <errno.h>
#include <stdio.h>

// Its code reaches these by their distance, so in a shared library they must be the library's own.
FILE *private_hwloc_stderr, *private_hwloc_stdout;
char *private_hwloc_program_invocation_name;

__attribute__((constructor)) static void copy_variables(void)
{
    private_hwloc_stderr = stderr;
    private_hwloc_stdout = stdout;
    private_hwloc_program_invocation_name = program_invocation_name;
}

// The plugins on a machine belong to that machine's hwloc, and would bring it into the process.
void *private_hwloc_dlopen(const char *path, int flags)
{
    (void)path, (void)flags;
    return NULL;
}

// udev only describes disks. Without a context from udev_new(), hwloc calls none of the others.
void *udev_new(void)
{
    return NULL;
}

void *udev_unref(void) __attribute__((alias("udev_new")));
void *udev_device_new_from_subsystem_sysname(void) __attribute__((alias("udev_new")));
void *udev_device_get_property_value(void) __attribute__((alias("udev_new")));
void *udev_device_unref(void) __attribute__((alias("udev_new")));
