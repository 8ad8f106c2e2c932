// Maths functions taken from libclc.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

// Defines each function that the module declares as "libclc.NAME", where NAME is a scalar maths
// function of the bitcode file at `path`. Says why on standard error when it returns false.
bool libclc_import(LLVMModuleRef module, const char *path);
