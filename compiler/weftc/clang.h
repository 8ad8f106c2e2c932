// Clang's front end, which has no C API that makes IR.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

// A folder that shows the headers in memory, and nothing of the disk.
#define CLANG_HEADER_FOLDER "/<weft>/headers"

// A file that lives in memory and hides any on disk. A zero byte follows its text.
struct clang_file {
    const char *path;
    const char *text;
    size_t size;
};

struct clang_job {
    const char *const *arguments; // for -cc1
    size_t argument_count;
    bool is_cxx;
    struct clang_file source;
    const struct clang_file *headers; // a relative path starts at the working folder
    size_t header_count;
    FILE *log;
    // Called before each look at the disk.
    void (*visit)(void *visitor, const char *path);
    void *visitor;
    // Called on the text of each file from the disk. Returns its new size, which is no larger.
    size_t (*clean)(char *text, size_t size);
};

// Returns NULL when there is an error.
LLVMModuleRef clang_compile(const struct clang_job *job, LLVMContextRef context);

#ifdef __cplusplus
}
#endif
