// weft check: runs a program under WEFT_CHECK, and sums up what its processes have found.
#include "cli/paths.h"
#include "cli/program.h"
#include "cli/subcommands.h"

#include <stdlib.h>
#include <string.h>

// What the lines of WEFT_CHECK_SUMMARY stand for. The kinds of findings follow the first two.
enum { KERNELS, SUPPRESSED, FIRST_FINDING };

static const struct kind {
    const char *tag, *one, *several;
} kinds[] = {
    [KERNELS] = {"kernel", "kernel", "kernels"},
    [SUPPRESSED] = {"suppressed", "suppressed", "suppressed"},
    {"data-race", "data race", "data races"},
    {"command-race", "race between commands", "races between commands"},
    {"uninitialised", "uninitialised value", "uninitialised values"},
    {"stray-access", "stray access", "stray accesses"},
    {"divergent-barrier", "divergent barrier", "divergent barriers"},
};

#define KIND_COUNT (sizeof kinds / sizeof *kinds)

static void count_lines(const char *path, unsigned counts[KIND_COUNT])
{
    FILE *file = fopen(path, "re");
    if (!file) // no kernel has run
        return;
    for (char tag[32]; fscanf(file, "%*s %31s", tag) == 1;)
        for (size_t i = 0; i < KIND_COUNT; i++)
            counts[i] += !strcmp(tag, kinds[i].tag);
    fclose(file);
}

static void print_count(const char *before, const unsigned counts[KIND_COUNT], size_t kind)
{
    fprintf(stderr, "%s%u %s", before, counts[kind],
            counts[kind] == 1 ? kinds[kind].one : kinds[kind].several);
}

// Returns how many findings there are.
static unsigned print_summary(const char *path)
{
    unsigned counts[KIND_COUNT] = {0}, total = 0;
    count_lines(path, counts);
    print_count("weft: checked ", counts, KERNELS);
    for (size_t i = FIRST_FINDING; i < KIND_COUNT; i++) {
        if (counts[i])
            print_count(total ? ", " : " and found ", counts, i);
        total += counts[i];
    }
    if (!total)
        fputs(" and found nothing", stderr);
    if (counts[SUPPRESSED])
        print_count("; ", counts, SUPPRESSED);
    fputs("\n", stderr);
    return total;
}

static void copy_findings(const char *path, FILE *output)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        fputs("[\n]\n", output);
        return;
    }
    for (int byte; (byte = getc(file)) != EOF;)
        putc(byte, output);
    fclose(file);
}

int subcommand_check(const struct invocation *invocation)
{
    const char *const *files = invocation->files;
    program_offer_only_weft();
    program_set("WEFT_CHECK", "1");
    if (files[FLAG_SUPPRESSIONS])
        program_set("WEFT_CHECK_SUPPRESSIONS", path_of_input(files[FLAG_SUPPRESSIONS]).text);
    // The driver needs a file that it can read back, and the user's may be a pipe.
    FILE *output = files[FLAG_JSON] ? path_open_output(files[FLAG_JSON]) : NULL;
    const char *scratch = path_make_scratch();
    struct path summary = path_join(scratch, "summary"), json = path_join(scratch, "json");
    program_set("WEFT_CHECK_SUMMARY", summary.text);
    if (output)
        program_set("WEFT_CHECK_JSON", json.text);

    int status = program_run(invocation->operands, -1);
    unsigned found = print_summary(summary.text);
    if (output) {
        copy_findings(json.text, output);
        path_close_output(output, files[FLAG_JSON]);
    }
    return found ? STATUS_FOUND : status;
}
