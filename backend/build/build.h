// Builds, compiles and links programs, through the cache.
#pragma once

#include "backend/build/built_program.h"
#include "compiler/abi/protocol.h"

struct build_input {
    enum weft_input form;
    struct bytes bytes;
};

struct build_header {
    const char *name;
    struct bytes text;
};

struct build_request {
    enum binary_type goal; // -create-library turns an executable into a library
    bool linking;          // the options are clLinkProgram's
    const char *options;
    const struct build_input *inputs;
    size_t input_count;
    const struct build_header *headers;
    size_t header_count;
    struct bytes source; // the text that failure reports quote, or nothing
};

struct build_result {
    enum weft_status status;
    char *log;                     // to free(); NULL when memory ran out
    struct built_program *program; // when it is done
};

struct build_result build_program(const struct build_request *request);

// For when the application takes a program's binary: a later build of that will need no compiler.
void build_remember_binary(const struct built_program *program);

// The source that the program's binary was built from, if the cache still has it. To free().
char *build_recall_source(const struct built_program *program);
