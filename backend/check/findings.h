// What the checks have found: reports on standard error and in the JSON file, less suppressions.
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

// Reports it, unless one of its kind has been for the same pair of lines. Any thread may call it
// outside every lock; a hook does so between runner_enter_driver() and runner_leave_driver(). It
// takes a lock, so a hook first rules out the repeats that it can.
void findings_report(const struct finding *finding);

// Counts a kernel as checked, so that a run with no findings can be told from one with no checks.
void findings_note_launch(const struct code *code);
