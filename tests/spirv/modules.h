// Making SPIR-V modules and programs for the tests.
#pragma once

#include "tests/harness/harness.h"

struct module {
    void *bytes; // to free()
    size_t size;
};

// The start of a module with the usual capabilities. Extensions and capabilities may follow it.
#define MODULE_CAPABILITIES                                                                        \
    "OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability Int8 "           \
    "OpCapability Int16 OpCapability Int64 OpCapability Float64 "

// %void, %bool, %uchar, %ushort, %uint, %ulong, %float, %double, the global pointer %uints, and
// %kernel, the type of a function that takes one such pointer.
#define MODULE_TYPES                                                                               \
    " %void = OpTypeVoid %bool = OpTypeBool %uchar = OpTypeInt 8 0 %ushort = OpTypeInt 16 0 "      \
    "%uint = OpTypeInt 32 0 %ulong = OpTypeInt 64 0 %float = OpTypeFloat 32 "                      \
    "%double = OpTypeFloat 64 %uints = OpTypePointer CrossWorkgroup %uint "                        \
    "%kernel = OpTypeFunction %void %uints "

// Each abandons the test when it fails.
struct module module_assemble(const char *text);
struct module module_read(const char *path);
cl_program module_program(struct module module);
cl_program module_program_from_text(const char *text);
void module_build(cl_program program, const char *options);

// Runs one work-item of the kernel "test", whose one argument starts as `words`, and reads it back.
void module_run(cl_program program, cl_uint *words, size_t count);
