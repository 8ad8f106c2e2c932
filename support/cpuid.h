// What an x86-64 CPU says of itself, and which of its registers the operating system has enabled.
#pragma once

#include <stdint.h>

struct cpuid {
    uint32_t signature;    // EAX of leaf 1
    uint32_t basic;        // ECX of leaf 1
    uint32_t structured_b; // EBX of leaf 7, or 0 where there is no such leaf
    uint32_t structured_c; // its ECX
    uint32_t extended;     // ECX of leaf 0x80000001
    uint32_t saved_state;  // XCR0, or 0 where the system does not use XSAVE
};

// Only on x86-64. A hypervisor makes it slow.
struct cpuid cpuid_read(void);
