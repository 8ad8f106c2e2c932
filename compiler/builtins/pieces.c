#include "compiler/builtins/pieces.h"

#include <stdlib.h>
#include <string.h>

static int compare_name(const void *name, const void *piece)
{
    return strcmp(name, pieces_data + ((const struct piece *)piece)->name);
}

const struct piece *pieces_find(const char *name)
{
    return bsearch(name, pieces_table, pieces_count, sizeof pieces_table[0], compare_name);
}
