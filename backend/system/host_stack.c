#include "backend/system/host_stack.h"

#include "support/thread.h"

#include <pthread.h>
#include <stdint.h>

static THREAD_LOCAL struct {
    void *start;
    size_t size;
} stack;

static void find_stack(void)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, &stack.start, &stack.size);
    pthread_attr_destroy(&attributes);
}

size_t host_stack_room(void)
{
    if (!stack.size)
        find_stack();
    size_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.start;
    return room < stack.size ? room : 0;
}
