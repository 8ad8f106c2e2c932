#include "compiler/passes/races/passes.h"

void pass_watch_races(struct kernel *kernel)
{
    (void)kernel;
}
