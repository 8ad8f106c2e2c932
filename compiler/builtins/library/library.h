// What every file of the library uses. docs/builtins.md says how to add a function.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))

// Stays a call in the kernel, and is vectorised once as a whole. For large or rare pure functions.
#define OUTLINED __attribute__((noinline, const))

// For a function named specialised_*. It is inlined late, by passes/specialise.c. If its first
// argument is an integer, then only where that is a constant.
#define SPECIALISED __attribute__((noinline))

#define RARELY(condition) __builtin_expect(!!(condition), 0)

// Of primitives.h.
ulong __weft_item(int query) __attribute__((const));
float __weft_each_rsqrt(float value) __attribute__((const));

// Declares __weft_opaque(value), the pointer that stands for an image, sampler or event.
#define OPAQUE_AS_POINTER(type) BUILTIN constant void *__weft_opaque(type value)

// Local memory, which OpenCL C cannot define outside a kernel. The calls in one file that give the
// same literal size get the same memory.
local ulong *__weft_shared(uint size) __attribute__((const));

HELPER uint group_size(void)
{
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}
