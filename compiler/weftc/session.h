// What the steps of one request share.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct session {
    LLVMContextRef context;
    FILE *log;
    bool failed;      // LLVM reported an error
    bool keeps_names; // of all values, for people who read the IR
    bool timed;       // session_step() prints
    uint64_t step_start;
};

void session_start(struct session *session, FILE *log);

// Also frees every module of its context, and all scratch memory.
void session_end(struct session *session);

// Marks the end of a step.
void session_step(struct session *session, const char *name);
