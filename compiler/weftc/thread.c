#include "compiler/weftc/thread.h"

#define STACK_BYTES (256 << 20)

bool thread_start_deep(pthread_t *thread, void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool started = !pthread_create(thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    return started;
}
