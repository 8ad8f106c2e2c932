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
    int (*run)(const struct invocation *invocation);
    const char *summary;
} subcommands[] = {
    {"run", "COMMAND [ARGUMENT...]", 1, INT_MAX, subcommand_run,
     "run a program with Weft as its only platform"},
    {"check", "COMMAND [ARGUMENT...]", 1, INT_MAX, subcommand_check,
     "run it, and find races and unset values"},
    {"profile", "COMMAND [ARGUMENT...]", 1, INT_MAX, subcommand_profile,
     "run it, and list its kernels by time"},
    {"register", "[FOLDER]", 0, 1, subcommand_register,
     "add this copy of Weft to the loader's drivers"},
    {"unregister", "[FOLDER]", 0, 1, subcommand_unregister, "remove Weft from them"},
};

static const struct {
    const char *subcommand, *name;
} flags[FLAG_COUNT] = {
    [FLAG_JSON] = {"check", "--json"},
    [FLAG_SUPPRESSIONS] = {"check", "--suppressions"},
    [FLAG_TRACE] = {"profile", "--trace"},
};

#define SUBCOMMAND_COUNT (sizeof subcommands / sizeof *subcommands)
#define SYNOPSIS_WIDTH 29

// The manual page is made from this text.
static void print_help(FILE *stream)
{
    fputs("usage: weft SUBCOMMAND [FLAG...] [OPERAND...]\n"
          "Offers Weft, the OpenCL driver for CPUs, to one program or to all.\n"
          "\nSubcommands:\n",
          stream);
    for (const struct subcommand *row = subcommands; row < subcommands + SUBCOMMAND_COUNT; row++)
        fprintf(stream, "  %s %-*s  %s\n", row->name, SYNOPSIS_WIDTH - 1 - (int)strlen(row->name),
                row->operands, row->summary);
    fputs("Flags:\n"
          "      --json FILE                for check: write the findings there too\n"
          "      --suppressions FILE        for check: pass over the kernels that it names\n"
          "      --trace FILE               for profile: in place of " DEFAULT_TRACE "\n"
          "  -h, --help                     print this text\n"
          "      --version                  print the version\n"
          "Files:\n"
          "  FOLDER/weft.icd                the driver's path, for the loader. The system's\n"
          "                                 FOLDER, " SYSTEM_VENDORS ", is the default,\n"
          "                                 and needs root\n"
          "Exit status:\n"
          "  1, 2                           a failure; wrong usage\n"
          "  66                             check has found something\n"
          "  126, 127                       COMMAND cannot be run; it was not found\n"
          "  any                            that of COMMAND\n",
          stream);
}

static bool is_help(const char *word)
{
    return !strcmp(word, "--help") || !strcmp(word, "-h");
}

// Takes `--flag FILE` or `--flag=FILE`, and returns how many words that is.
static int take_flag(const struct subcommand *subcommand, char **words,
                     struct invocation *invocation)
{
    size_t length = strcspn(*words, "=");
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if (strcmp(flags[flag].subcommand, subcommand->name) != 0 ||
            strlen(flags[flag].name) != length || strncmp(*words, flags[flag].name, length) != 0)
            continue;
        bool is_joined = (*words)[length];
        const char *file = invocation->files[flag] = is_joined ? *words + length + 1 : words[1];
        if (!file || !*file)
            errx(STATUS_USAGE, "%s needs a file", flags[flag].name);
        return is_joined ? 1 : 2;
    }
    errx(STATUS_USAGE, "%s has no flag %s; try weft --help", subcommand->name, *words);
}

// Flags end at the first operand, since the rest may be another program's.
static int start(const struct subcommand *subcommand, char **words, char **end)
{
    struct invocation invocation = {0};
    while (*words && **words == '-' && strcmp(*words, "--") != 0) {
        if (is_help(*words)) {
            print_help(stdout);
            return EXIT_SUCCESS;
        }
        words += take_flag(subcommand, words, &invocation);
    }
    words += *words && !strcmp(*words, "--");
    long count = end - words;
    if (count < subcommand->fewest || count > subcommand->most || (count && !**words))
        errx(STATUS_USAGE, "usage: weft %s %s", subcommand->name, subcommand->operands);
    invocation.operands = words;
    return subcommand->run(&invocation);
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
            return start(&subcommands[i], words + 1, words + count);
    errx(STATUS_USAGE, "%s is not a subcommand; try weft --help", *words);
}

int main(int count, char **words)
{
    int status = dispatch(count - 1, words + 1);
    if (fflush(stdout))
        err(EXIT_FAILURE, "cannot write the output");
    return status;
}
