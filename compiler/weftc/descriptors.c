// close_range() needs Linux 5.9, /proc may not be mounted, and the limit on descriptors may be a
// billion. So this closes every number up to the end of the process's table of descriptors.
#include "compiler/weftc/descriptors.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/select.h>
#include <unistd.h>

#define SMALLEST_TABLE 64

// select() refuses a closed descriptor that is in the table, and ignores one beyond it.
static bool is_in_table(int closed)
{
    unsigned long *set = calloc((size_t)closed / LONG_BIT + 1, sizeof *set);
    if (!set)
        return false;
    set[closed / LONG_BIT] = 1UL << closed % LONG_BIT;
    bool is_refused =
        select(closed + 1, (fd_set *)set, NULL, NULL, &(struct timeval){0}) < 0 && errno == EBADF;
    free(set);
    return is_refused;
}

void descriptors_close_inherited(void)
{
    int next = STDERR_FILENO + 1;
    for (int last = SMALLEST_TABLE;; last *= 2) {
        while (next <= last)
            close(next++);
        if (last > INT_MAX / 2 || !is_in_table(last))
            return;
    }
}
