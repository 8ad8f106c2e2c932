// Runs every kernel test in each mode of the compiler. KERNELS=PATTERN chooses other files.
#include "compiler/abi/optimisations.h"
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

// The harness has the code test its footprint, which changes it. This leaves it as users get it.
#define AS_SHIPPED "WEFT_VERIFY=contracts"

static const glob_t *kernel_files(void)
{
    static glob_t files;
    const char *pattern =
        getenv("KERNELS") ? getenv("KERNELS") : WEFT_SOURCE_DIR "/tests/kernels/*.cl";
    if (!files.gl_pathc && glob(pattern, GLOB_BRACE, NULL, &files))
        harness_abandon("no file matches %s", pattern);
    return &files;
}

// The file that shows that a kernel has begun in this mode. Valid until the next call.
static const char *marker(size_t index)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/begun-%zu", harness_scratch(), index);
    return path;
}

static void begin_mode(void)
{
    static bool has_results;
    size_t count = kernel_files()->gl_pathc;
    for (size_t i = 0; i < count; i++)
        remove(marker(i));
    if (has_results)
        return;
    struct script *scripts = calloc(count, sizeof *scripts);
    for (size_t i = 0; i < count; i++)
        scripts[i] = script_read(kernel_files()->gl_pathv[i]);
    oracle_run(scripts, count);
    for (size_t i = 0; i < count; i++)
        free(scripts[i].source);
    free(scripts);
    has_results = true;
}

static bool is_set_to(const char *setting, const char *value)
{
    const char *found = getenv(setting);
    return found && !strcmp(found, value);
}

static bool kernel_agrees(size_t index)
{
    enum on_driver_style style = is_set_to("KERNELS_STYLE", "barriers")   ? ON_DRIVER_EXTRA_BARRIERS
                                 : is_set_to("KERNELS_STYLE", "launches") ? ON_DRIVER_MANY_LAUNCHES
                                                                          : ON_DRIVER_PLAIN;
    harness_write_file(marker(index), "");
    alarm(TIME_LIMIT_SECONDS);
    struct script script = script_read(kernel_files()->gl_pathv[index]);
    bool is_left_out = access(oracle_results(index), F_OK) ||
                       (script.has_divergent_barriers && is_set_to("WEFT_BOUNDS", "fail")) ||
                       (style != ON_DRIVER_PLAIN && !script.is_generated);
    bool agrees = is_left_out || on_driver_agrees(&script, oracle_results(index), style);
    free(script.source);
    return agrees;
}

static size_t count_begun(void)
{
    size_t count = kernel_files()->gl_pathc;
    while (count && access(marker(count - 1), F_OK))
        count--;
    return count;
}

// Stops at the first failure.
CHILD_TEST(remaining_kernels)
{
    bool agrees = CHECK(harness_context());
    for (size_t i = count_begun(); agrees && i < kernel_files()->gl_pathc; i++)
        agrees = kernel_agrees(i);
}

CHILD_TEST(next_kernel)
{
    if (CHECK(harness_context()))
        kernel_agrees(count_begun());
}

// Prints what WEFT_LOG says about a child's variants, for fuzz.py to count, and leaves the rest.
static void pass_on_notes(char *output)
{
    char *kept = output;
    for (char *line = output, *end; *line; line = end) {
        end = strchrnul(line, '\n');
        end += *end != '\0';
        if (!strncmp(line, "weft: kernel test is optimised", 30) ||
            !strncmp(line, "weft: specialised", 17))
            fwrite(line, 1, end - line, stdout);
        else
            kept = (char *)memmove(kept, line, end - line) + (end - line);
    }
    *kept = '\0';
}

// Returns whether kernels remain for another child.
static bool run_child(const char *child, const char *mode, const char *const *settings)
{
    size_t earlier = count_begun();
    struct harness_outcome outcome = harness_spawn(child, settings);
    size_t begun = count_begun();
    const char *culprit = begun > earlier ? kernel_files()->gl_pathv[begun - 1] : "start-up";
    pass_on_notes(outcome.output);
    char listed[WEFT_OPT_COUNT * 32 + 128] = "", *end = listed;
    for (const char *const *setting = settings; *setting; setting++)
        end = stpcpy(stpcpy(end, end == listed ? "" : " "), *setting);
    CHECK_THAT(outcome.status == 0, "%s fails in %s with status %d (%s): %s", culprit, mode,
               outcome.status, listed, outcome.output);
    free(outcome.output);
    return begun > earlier && begun < kernel_files()->gl_pathc;
}

// One process runs many kernels, to share its compiler, and another takes over after a failure.
static void check_mode(const char *mode, const char *const *settings)
{
    begin_mode();
    while (run_child("remaining_kernels", mode, settings))
        continue;
}

// Random bits that depend on a test's first line alone, which shrinking leaves as it is.
static uint64_t bits_for(size_t index)
{
    char *source = harness_read_file(kernel_files()->gl_pathv[index]);
    uint64_t bits = 0;
    for (const char *at = source; *at && *at != '\n'; at++) {
        bits = (bits ^ (unsigned char)*at) * UINT64_C(0x9e3779b97f4a7c15);
        bits ^= bits >> 32;
    }
    free(source);
    return bits;
}

// The driver reads WEFT_SKIP once, so each kernel needs a process of its own.
TEST(skip_some)
{
    static const char *const bounds[] = {"WEFT_BOUNDS=guard", "WEFT_BOUNDS=drop",
                                         "WEFT_BOUNDS=fail", "WEFT_BOUNDS=off"};
    begin_mode();
    for (bool remain = true; remain;) {
        uint64_t bits = bits_for(count_begun());
        char skip[WEFT_OPT_COUNT * 32] = "WEFT_SKIP=", *end = strchr(skip, '\0');
        for (unsigned i = 0; i < WEFT_OPT_COUNT; i++)
            if (bits >> i & 1)
                end = stpcpy(stpcpy(end, end[-1] == '=' ? "" : ","), weft_optimisation_name(i));
        const char *tier = bits >> 63 ? "WEFT_TIER=2" : "WEFT_TIER=1";
        const char *verify = bits >> 62 & 1 ? "WEFT_VERIFY=1" : AS_SHIPPED;
        const char *plan = bits >> 59 & 1 ? "WEFT_PLAN=lanes" : "WEFT_PLAN=narrower";
        remain =
            run_child("next_kernel", "skip_some",
                      (const char *[]){skip, tier, plan, verify, bounds[bits >> 60 & 3], NULL});
    }
}

#define MODE(name, ...)                                                                            \
    TEST(name)                                                                                     \
    {                                                                                              \
        check_mode(#name, (const char *[]){__VA_ARGS__, NULL});                                    \
    }

MODE(width_1, "WEFT_WIDTH=1", "WEFT_TIER=2", "WEFT_CPU_CACHE=1")
MODE(width_4, "WEFT_WIDTH=4", "WEFT_TIER=1", AS_SHIPPED)
MODE(width_8, "WEFT_WIDTH=8", "WEFT_TIER=1", "WEFT_CPU_CACHE=1")
MODE(width_16, "WEFT_WIDTH=16", "WEFT_TIER=2", "WEFT_CPU_CACHE=1", AS_SHIPPED)
MODE(width_32, "WEFT_WIDTH=32", "WEFT_TIER=1", "WEFT_BOUNDS=off")
MODE(tier_1, "WEFT_TIER=1", AS_SHIPPED)
MODE(tier_2, "WEFT_TIER=2", "WEFT_CPU_CACHE=1", AS_SHIPPED)
MODE(plan_scalar, "WEFT_PLAN=scalar", "WEFT_TIER=2", AS_SHIPPED)
MODE(plan_wider, "WEFT_PLAN=wider", "WEFT_TIER=2", "WEFT_CPU_CACHE=1", AS_SHIPPED)
MODE(bounds_drop, "WEFT_BOUNDS=drop", "WEFT_TIER=1")
MODE(bounds_fail, "WEFT_BOUNDS=fail", "WEFT_TIER=2", AS_SHIPPED)
MODE(skip_all, "WEFT_SKIP=all", "WEFT_TIER=2")
MODE(extra_barriers, "KERNELS_STYLE=barriers", "WEFT_TIER=1")
MODE(many_launches, "KERNELS_STYLE=launches", "WEFT_TIER", AS_SHIPPED)

#ifdef __x86_64__
MODE(sse4_2, "WEFT_ISA=sse4.2", "WEFT_TIER=1", AS_SHIPPED)
MODE(avx2, "WEFT_ISA=avx2", "WEFT_TIER=1", "WEFT_BOUNDS=off")
#endif
