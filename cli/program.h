// Starts programs. No shell reads their words. Each function exits with a message if it fails.
#pragma once

#define STATUS_SIGNALLED 128 // plus the signal's number

// Sets a variable for the programs that are started from now on.
void program_set(const char *name, const char *value);

// Sets those that make every loader find only Weft.
void program_offer_only_weft(void);

_Noreturn void program_become(char **words);

// Runs it to its end, and returns its status as a shell would. A signal that would end this process
// goes to the program meanwhile. Its output goes to the descriptor `output`, unless that is -1.
int program_run(char **words, int output);
