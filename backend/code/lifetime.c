// Code lives as long as the program that it was compiled from, and shares its reference count.
#include "backend/code/code_object.h"
#include "backend/code/precompile.h"

static void unload(struct built_kernel *kernel)
{
    precompile_forget(kernel);
    code_object_free_all(kernel->first_tier);
    code_object_free_all(kernel->second_tier);
    code_object_free_all(kernel->tracking);
}

__attribute__((constructor)) static void initialise(void)
{
    built_program_set_unload_hook(unload);
}

void code_retain(const struct code *code)
{
    built_program_retain(code_object_of(code)->kernel->program);
}

void code_release(const struct code *code)
{
    built_program_release(code_object_of(code)->kernel->program);
}
