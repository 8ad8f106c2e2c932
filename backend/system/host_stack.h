// The stack that the calling thread was started on.
#pragma once

#include <stddef.h>

// The bytes that are left below the caller's frame. 0 if the thread is on some other stack, such as
// a coroutine's, or if the system does not tell. Only a thread's first call asks it.
size_t host_stack_room(void);
