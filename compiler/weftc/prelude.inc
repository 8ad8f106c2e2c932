// Comes before each program.
#pragma clang system_header

#include "opencl-c-base.h"

// That header ends by disabling every extension. Other drivers need no pragma for `half`.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "intel_subgroups.h"

// Clang's own is no constant expression, which it must be.
#undef NAN
#define NAN __builtin_nanf("0x3fffff")

#ifdef __cplusplus

// Placement new. As templates, these give way to a program's own.
template <class = void> void *operator new(size_t, void *__place) noexcept
{
    return __place;
}

template <class = void> void *operator new[](size_t, void *__place) noexcept
{
    return __place;
}

// Clang calls these around the first initialisation of a static local variable. A guard's lowest
// byte says that it is done, and the next that a work-item is at it.
extern "C" inline __attribute__((__used__)) int __cxa_guard_acquire(__global int *__guard)
{
    for (;;) {
        int __state = 0;
        if (__atomic_compare_exchange_n(__guard, &__state, 0x100, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_ACQUIRE))
            return 1;
        if (__state == 1)
            return 0;
    }
}

extern "C" inline __attribute__((__used__)) void __cxa_guard_release(__global int *__guard)
{
    __atomic_store_n(__guard, 1, __ATOMIC_RELEASE);
}

#endif
