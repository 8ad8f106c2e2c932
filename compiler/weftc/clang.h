// Clang's front end, which has no C API that makes IR.
#pragma once

#include <llvm-c/Types.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

// A file that lives in memory and hides any on disk. A zero byte follows its text.
struct clang_file {
    const char *path;
    const char *text;
    size_t size;
};

struct clang_job {
    const char *const *arguments; // for -cc1
    size_t argument_count;
    struct clang_file source;
    const struct clang_file *headers; // with absolute paths
    size_t header_count;
    FILE *log;
    // Called before each look at the disk.
    void (*visit)(void *visitor, const char *path);
    void *visitor;
};

// Returns NULL when there is an error.
LLVMModuleRef clang_compile(const struct clang_job *job, LLVMContextRef context);

#ifdef __cplusplus
}
#endif
