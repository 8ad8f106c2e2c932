#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read_descriptor(int descriptor, struct wire_writer *contents)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return false;
    // One byte more than the file has, so that the second read finds its end.
    size_t wanted = S_ISREG(status.st_mode) ? (size_t)status.st_size + 1 : 65536;
    for (;;) {
        char *room = wire_extend(contents, wanted);
        if (!room) {
            errno = ENOMEM;
            return false;
        }
        ssize_t found = TEMP_FAILURE_RETRY(read(descriptor, room, wanted));
        contents->size -= wanted - (found > 0 ? (size_t)found : 0);
        if (found <= 0)
            return found == 0;
        wanted = (size_t)found < wanted ? wanted - (size_t)found : 65536;
    }
}

bool file_read(const char *path, struct wire_writer *contents)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool complete = file_read_descriptor(descriptor, contents);
    close(descriptor);
    return complete;
}

bool file_write_descriptor(int descriptor, struct bytes contents)
{
    struct rlimit limit;
    off_t position = lseek(descriptor, 0, SEEK_CUR);
    if (position >= 0 && !getrlimit(RLIMIT_FSIZE, &limit) &&
        (rlim_t)position + contents.size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    while (contents.size) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, contents.data, contents.size));
        if (written <= 0)
            return false;
        contents = (struct bytes){contents.data + written, contents.size - (size_t)written};
    }
    return true;
}

int file_in_memory(const char *name, struct bytes contents)
{
    int descriptor = memfd_create(name, MFD_CLOEXEC);
    if (descriptor < 0 || file_write_descriptor(descriptor, contents))
        return descriptor;
    close(descriptor);
    return -1;
}
