// What a stored pointer may lead to: any memory of the process, whoever allocated it.
#pragma once

#include <stdbool.h>

// Says that kernels which start from now on may meet memory that the application has just mapped,
// as when it enqueues one or sets a user event.
void address_space_note_handover(void);

// Whether the process has a stretch of accessible addresses that is too long for WEFT_ASSUME_SMALL,
// or the system does not tell. The first call after a handover takes some system calls.
bool address_space_has_large_object(void);

// The same, as it was last found. Only the first call asks the system.
bool address_space_had_large_object(void);
