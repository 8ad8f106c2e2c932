// weft: offers the driver that lies beside it to a program, or to the system.
#include "cli/subcommands.h"

#include <err.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct subcommand {
    const char *name;
    const char *operands;
    int fewest, most; // operands
    int (*run)(char **operands);
    const char *summary;
} subcommands[] = {
    {"run", "COMMAND [ARGUMENT...]", 1, INT_MAX, subcommand_run,
     "run a program with Weft as its only platform"},
    {"register", "[FOLDER]", 0, 1, subcommand_register,
     "add this copy of Weft to the loader's drivers"},
    {"unregister", "[FOLDER]", 0, 1, subcommand_unregister, "remove Weft from them"},
};

#define SUBCOMMAND_COUNT (sizeof subcommands / sizeof *subcommands)
#define SYNOPSIS_WIDTH 26

// The manual page is made from this text.
static void print_help(FILE *stream)
{
    fputs("usage: weft SUBCOMMAND [OPERAND...]\n"
          "Offers Weft, the OpenCL driver for CPUs, to one program or to all.\n"
          "\nSubcommands:\n",
          stream);
    for (const struct subcommand *row = subcommands; row < subcommands + SUBCOMMAND_COUNT; row++)
        fprintf(stream, "  %s %-*s  %s\n", row->name, SYNOPSIS_WIDTH - 1 - (int)strlen(row->name),
                row->operands, row->summary);
    fputs("Flags:\n"
          "  -h, --help                  print this text\n"
          "      --version               print the version\n"
          "Files:\n"
          "  FOLDER/weft.icd             the driver's path, for the loader. The system's FOLDER,\n"
          "                              " SYSTEM_VENDORS ", is the default, and needs root\n"
          "Exit status:\n"
          "  1, 2                        a failure; wrong usage\n"
          "  126, 127                    COMMAND cannot be run; it was not found\n"
          "  any                         that of COMMAND\n",
          stream);
}

static bool is_help(const char *word)
{
    return !strcmp(word, "--help") || !strcmp(word, "-h");
}

// Flags end at the first operand, since the rest may be another program's.
static int start(const struct subcommand *subcommand, int count, char **words)
{
    if (count && is_help(*words)) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (count && !strcmp(*words, "--"))
        count--, words++;
    else if (count && **words == '-')
        errx(STATUS_USAGE, "%s has no flag %s; try weft --help", subcommand->name, *words);
    if (count < subcommand->fewest || count > subcommand->most || (count && !**words))
        errx(STATUS_USAGE, "usage: weft %s %s", subcommand->name, subcommand->operands);
    return subcommand->run(words);
}

static int dispatch(int count, char **words)
{
    if (count < 1 || is_help(*words)) {
        print_help(count < 1 ? stderr : stdout);
        return count < 1 ? STATUS_USAGE : EXIT_SUCCESS;
    }
    if (!strcmp(*words, "--version")) {
        puts("weft " WEFT_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < SUBCOMMAND_COUNT; i++)
        if (!strcmp(*words, subcommands[i].name))
            return start(&subcommands[i], count - 1, words + 1);
    errx(STATUS_USAGE, "%s is not a subcommand; try weft --help", *words);
}

int main(int count, char **words)
{
    int status = dispatch(count - 1, words + 1);
    if (fflush(stdout))
        err(EXIT_FAILURE, "cannot write the output");
    return status;
}
