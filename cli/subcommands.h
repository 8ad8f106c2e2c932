// Each subcommand gets as many words as its row in main.c allows, and then NULL. It returns the
// exit status, or exits with a message.
#pragma once

#define STATUS_USAGE 2
#define STATUS_FOUND 66 // as ThreadSanitizer's, and seldom a program's own

#define SYSTEM_VENDORS "/etc/OpenCL/vendors"
#define DEFAULT_TRACE "weft-trace.json"

// Each flag names a file.
enum flag { FLAG_JSON, FLAG_SUPPRESSIONS, FLAG_TRACE, FLAG_COUNT };

struct invocation {
    char **operands;
    const char *files[FLAG_COUNT]; // NULL for a flag that was not given
};

int subcommand_run(const struct invocation *invocation);
int subcommand_check(const struct invocation *invocation);
int subcommand_profile(const struct invocation *invocation);
int subcommand_register(const struct invocation *invocation);
int subcommand_unregister(const struct invocation *invocation);
