#include "compiler/passes/unset/passes.h"

void pass_watch_unset(struct kernel *kernel)
{
    (void)kernel;
}
