// Files that all the processes of a command add to. Each addition opens its file and locks it, so
// nothing depends on a descriptor that the host may close, and the file is whole after a crash.
#pragma once

#include <stdbool.h>

// WEFT_CHECK_SUMMARY, from which `weft check` counts: adds the line "ID WHAT". Returns false if
// some process has added that id before.
bool shared_files_add_to_summary(const char *id, const char *what);

// WEFT_CHECK_JSON: adds an object to its array, unless that has the id. With a NULL object, only
// sees that there is an array.
void shared_files_add_to_json(const char *id, const char *object);
