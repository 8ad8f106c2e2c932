// SYCL passes most of its pointers inside structs. Each such *member pointer* becomes an argument
// of its own, after the given ones, which the driver fills in from the struct. So it gets an
// argument's bounds, footprint, failure rules and proof that it overlaps no other.
//
//     kernel void k(struct { int n; global float *p; } s)     { s.p[i] = 0; }
//     // becomes
//     kernel void k(struct { ... } s, global float *s_p)      { s_p[i] = 0; }
//
// A load is replaced only if it reads exactly that member, and nothing may have written to it.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

struct member_pointer {
    uint32_t holder,
        offset;          // the struct's index among the arguments, and the pointer's place in it
    bool is_also_stored; // the kernel may still get it from the struct
};

// Needs a linked module. Returns the kernel, which is a new function if it had any.
LLVMValueRef member_pointers_lift(LLVMValueRef kernel);

uint32_t member_pointers_count(LLVMValueRef kernel);
struct member_pointer member_pointers_get(LLVMValueRef kernel, uint32_t index);
