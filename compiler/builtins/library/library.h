// What every file of the library uses. docs/builtins.md says how to add a function.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))

// Stays a call in the kernel, and is vectorised once as a whole. For large or rare pure functions.
#define OUTLINED __attribute__((noinline))

#define RARELY(condition) __builtin_expect(!!(condition), 0)

// Of primitives.h.
ulong __weft_item(int query) __attribute__((const));

// Declares __weft_opaque(value), the pointer that stands for an image, sampler or event.
#define OPAQUE_AS_POINTER(type) BUILTIN constant void *__weft_opaque(type value)

// Declares libclc_NAME, which is libclc's function of that name and those parameter codes.
#define LIBCLC(length, name, codes, ...)                                                           \
    double libclc_##name(__VA_ARGS__) __asm__("libclc._Z" #length #name #codes)
