// One thing that a check has found.
#pragma once

#include "backend/code/code.h"

enum finding_kind {
    FINDING_DATA_RACE,
    FINDING_COMMAND_RACE,
    FINDING_UNINITIALISED,
    FINDING_STRAY_ACCESS,
    FINDING_DIVERGENT_BARRIER,
};
#define FINDING_KIND_COUNT (FINDING_DIVERGENT_BARRIER + 1)

// One side of a finding.
struct finding_place {
    const char *action;      // such as "write of 4 bytes", "branch" or "declared"; NULL if unused
    const struct code *code; // NULL for a command that is no launch
    const char *file;        // NULL for the program's own text
    uint32_t line;           // 0 when unknown
    bool has_work_item;
    uint64_t work_item[3]; // its global id
};

struct finding {
    enum finding_kind kind;
    const char *kernel; // or another command's name
    const char *object; // such as "local variable tile" or "argument 1 (out)"; may be NULL
    bool has_offset;
    int64_t offset;   // in bytes, in that object
    const char *note; // one more line, such as what would order the two; may be NULL
    struct finding_place places[2];
};
