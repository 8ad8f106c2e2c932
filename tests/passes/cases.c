// What the passes make of each kernel in cases/. In a case, a line `//! weftc FLAG...` compiles it,
// and the lines `//! has TEXT` and `//! lacks TEXT` after that check the output. Each needs a
// `has`, since empty output lacks everything.
#include "tests/harness/harness.h"

#include <glob.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FLAGS = 16 };

static char *compile(const char *path, char *flags)
{
    const char *command[MAX_FLAGS] = {WEFT_BUILD_DIR "/weftc", "--verify", path};
    for (unsigned count = 3; flags && count < MAX_FLAGS - 1; count++)
        command[count] = strsep(&flags, " ");
    struct harness_outcome outcome = harness_command(command, NULL);
    CHECK_THAT(!outcome.status, "%s: %s", path, outcome.output);
    return outcome.output;
}

static char *after(char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) ? NULL : line + strlen(prefix);
}

static void run_case(const char *path)
{
    char *source = harness_read_file(path), *output = NULL;
    bool has_text = true; // the last compile has been checked for something that it has
    for (char *rest = source; rest;) {
        char *line = strsep(&rest, "\n");
        const char *wanted = after(line, "//! has "), *unwanted = after(line, "//! lacks ");
        if (after(line, "//! weftc ")) {
            CHECK_THAT(has_text, "%s: a compile before `%s` needs a `has`", path, line);
            has_text = false;
            free(output);
            output = compile(path, after(line, "//! weftc "));
        } else if (output && (wanted || unwanted)) {
            bool is_present = strstr(output, wanted ? wanted : unwanted);
            CHECK_THAT(is_present == !unwanted, "%s: `%s` fails on:\n%s", path, line, output);
            has_text |= wanted != NULL;
        }
    }
    CHECK_THAT(output && has_text, "%s: the last compile needs a `has`", path);
    free(output);
    free(source);
}

TEST(cases)
{
    glob_t paths;
    if (glob(WEFT_SOURCE_DIR "/tests/passes/cases/*.cl", 0, NULL, &paths))
        harness_abandon("found no case");
    for (size_t i = 0; i < paths.gl_pathc; i++)
        run_case(paths.gl_pathv[i]);
    globfree(&paths);
}

// A forced width shows that the vectoriser can handle a kernel, whatever it would have chosen.
TEST(benchmark_kernels_vectorise)
{
    glob_t paths;
    if (glob(WEFT_SOURCE_DIR "/bench/kernels/*.cl", 0, NULL, &paths))
        harness_abandon("found no kernel");
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        char flags[] = "--options=-cl-std=CL3.0 --width=4 --report";
        char *report = compile(paths.gl_pathv[i], flags);
        CHECK_THAT(strstr(report, "lanes along") && !strstr(report, "no lanes"), "%s: %s",
                   paths.gl_pathv[i], report);
        free(report);
    }
    globfree(&paths);
}

// LLVM loses such a move when it spills the result: see compiler/passes/llvm_bugs/pad_masks.c.
TEST(masks_are_not_padded_by_moves)
{
    regex_t narrow_move;
    CHECK(!regcomp(&narrow_move, "kmov[bwd]\t%k., %k", REG_NOSUB));
    char half_filled[] = "--width=16 --local-size=8,4 --asm", eight_bytes[] = "--width=8 --asm";
    char *listings[] = {
        compile(WEFT_SOURCE_DIR "/tests/kernels/half_filled_coarse_group.cl", half_filled),
        compile(WEFT_SOURCE_DIR "/tests/kernels/element_types.cl", eight_bytes)};
    for (size_t i = 0; i < sizeof listings / sizeof *listings; i++) {
        CHECK_THAT(regexec(&narrow_move, listings[i], 0, NULL, 0), "%s", listings[i]);
        free(listings[i]);
    }
    regfree(&narrow_move);
}
