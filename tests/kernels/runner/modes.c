// Runs every kernel test in each mode of the compiler. KERNELS=PATTERN chooses other files.
#include "tests/harness/harness.h"
#include "tests/kernels/runner/on_driver.h"
#include "tests/kernels/runner/oracle.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TIME_LIMIT_SECONDS = 60 };

static const glob_t *kernel_files(void)
{
    static glob_t files;
    const char *pattern =
        getenv("KERNELS") ? getenv("KERNELS") : WEFT_SOURCE_DIR "/tests/kernels/*.cl";
    if (!files.gl_pathc && glob(pattern, GLOB_BRACE, NULL, &files))
        harness_abandon("no file matches %s", pattern);
    return &files;
}

// Valid until the next call.
static const char *scratch_path(const char *name, size_t index)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s-%zu", harness_scratch(), name, index);
    return path;
}

static void consult_oracle(void)
{
    static bool consulted;
    for (size_t i = 0; !consulted && i < kernel_files()->gl_pathc; i++) {
        struct script script = script_read(kernel_files()->gl_pathv[i]);
        if (!oracle_run(&script, scratch_path("expected", i)))
            remove(scratch_path("expected", i));
        free(script.source);
    }
    consulted = true;
}

// Stops at the first failure. A marker file shows which kernels it has begun.
CHILD_TEST(remaining_kernels)
{
    const char *bounds = getenv("WEFT_BOUNDS");
    bool reports_barriers = bounds && !strcmp(bounds, "fail");
    bool agrees = CHECK(harness_context());
    for (size_t i = 0; agrees && i < kernel_files()->gl_pathc; i++) {
        if (!access(scratch_path("begun", i), F_OK) || access(scratch_path("expected", i), F_OK))
            continue;
        harness_write_file(scratch_path("begun", i), "");
        alarm(TIME_LIMIT_SECONDS);
        struct script script = script_read(kernel_files()->gl_pathv[i]);
        if (!reports_barriers || !script.has_divergent_barriers)
            agrees = on_driver_agrees(&script, scratch_path("expected", i));
        free(script.source);
    }
}

static size_t count_begun(void)
{
    size_t count = kernel_files()->gl_pathc;
    while (count && access(scratch_path("begun", count - 1), F_OK))
        count--;
    return count;
}

// One process runs many kernels, to share its compiler, and another takes over after a failure.
static void check_mode(const char *mode, const char *const *settings)
{
    consult_oracle();
    for (size_t i = 0; i < kernel_files()->gl_pathc; i++)
        remove(scratch_path("begun", i));
    for (size_t earlier = 0;;) {
        struct harness_outcome outcome = harness_spawn("remaining_kernels", settings);
        size_t begun = count_begun();
        const char *culprit = begun > earlier ? kernel_files()->gl_pathv[begun - 1] : "start-up";
        bool passed = CHECK_THAT(outcome.status == 0, "%s fails in %s with status %d: %s", culprit,
                                 mode, outcome.status, outcome.output);
        free(outcome.output);
        if (passed || begun == earlier)
            return;
        earlier = begun;
    }
}

#define MODE(name, ...)                                                                            \
    TEST(name)                                                                                     \
    {                                                                                              \
        check_mode(#name, (const char *[]){__VA_ARGS__, NULL});                                    \
    }

MODE(width_1, "WEFT_WIDTH=1", "WEFT_TIER=2")
MODE(width_4, "WEFT_WIDTH=4", "WEFT_TIER=1")
MODE(width_8, "WEFT_WIDTH=8", "WEFT_TIER=1")
MODE(width_16, "WEFT_WIDTH=16", "WEFT_TIER=2")
MODE(width_32, "WEFT_WIDTH=32", "WEFT_TIER=1")
MODE(tier_1, "WEFT_TIER=1")
MODE(tier_2, "WEFT_TIER=2")
MODE(bounds_drop, "WEFT_BOUNDS=drop", "WEFT_TIER=1")
MODE(bounds_fail, "WEFT_BOUNDS=fail", "WEFT_TIER=2")
