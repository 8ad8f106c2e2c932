// The lines of a program whose stray reads have been reported. Kernels ask, so there is no lock.
#include "backend/code/code_object.h"

#include <stdlib.h>
#include <string.h>

static bool is_same(const struct stray_line *left, const struct stray_line *right)
{
    return left->line == right->line && left->kernel == right->kernel &&
           !strcmp(left->file, right->file);
}

bool code_claim_stray_line(const struct code *code, const char *file, uint32_t line)
{
    const struct built_kernel *kernel = code_object_of(code)->kernel;
    size_t size = strlen(file ? file : "") + 1;
    struct stray_line *own = malloc(sizeof *own + size);
    if (!own)
        return false;
    *own = (struct stray_line){.line = line, .kernel = line ? NULL : kernel};
    memcpy(own->file, file ? file : "", size);
    for (struct stray_line *_Atomic *list = &kernel->program->stray_lines;;) {
        struct stray_line *found = NULL;
        if (atomic_compare_exchange_strong(list, &found, own))
            return true;
        if (is_same(found, own)) {
            free(own);
            return false;
        }
        list = &found->next;
    }
}
