// Code lives as long as the product that it was compiled from, and shares its reference count.
#include "backend/code/code_object.h"
#include "backend/code/precompile.h"

static void unload(struct code_kernel *kernel)
{
    ahead_forget(kernel);
    loaded_free_all(kernel->first_tier);
    loaded_free_all(kernel->second_tier);
}

__attribute__((constructor)) static void initialise(void)
{
    product_set_unload_hook(unload);
}

void code_retain(const struct code *code)
{
    product_retain(loaded_of(code)->kernel->product);
}

// dlclose() on a worker would wait for ever if the host waited for that worker in a constructor.
void code_release(const struct code *code)
{
    product_release_deferred(loaded_of(code)->kernel->product);
}
