// Each subcommand gets as many words as its row in main.c allows, and then NULL. It returns the
// exit status, or exits with a message.
#pragma once

#define STATUS_USAGE 2

#define SYSTEM_VENDORS "/etc/OpenCL/vendors"

int subcommand_run(char **command);
int subcommand_register(char **folder);
int subcommand_unregister(char **folder);
