// The generic address space. All memory is one flat space, so the address tells where it lies.
#include "compiler/builtins/library/library.h"
#include "compiler/builtins/primitives.h"

// Words of struct weft_worker. builtins.c checks them.
#define WORKER_WORD(index) (((constant ulong *)__weft_item(ITEM_WORKER))[index])

HELPER bool is_within(const void *pointer, ulong start, ulong end)
{
    return (ulong)pointer - start < end - start;
}

HELPER bool is_local(const void *pointer)
{
    return is_within(pointer, __weft_item(ITEM_ARENA), __weft_item(ITEM_LOCAL_END));
}

HELPER bool is_private(const void *pointer)
{
    bool is_in_arena = is_within(pointer, __weft_item(ITEM_LOCAL_END), __weft_item(ITEM_ARENA_END));
    bool is_on_stack = is_within(pointer, WORKER_WORD(3), WORKER_WORD(4));
    return is_in_arena | is_on_stack;
}

// Clang turns to_global() and the others into calls to these.
global void *__to_global(void *pointer)
{
    return is_local(pointer) || is_private(pointer) ? 0 : (global void *)pointer;
}

local void *__to_local(void *pointer)
{
    return is_local(pointer) ? (local void *)pointer : 0;
}

private void *__to_private(void *pointer)
{
    return is_private(pointer) ? (private void *)pointer : 0;
}

BUILTIN cl_mem_fence_flags get_fence(const void *pointer)
{
    return is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(void *pointer)
{
    return get_fence((const void *)pointer);
}
