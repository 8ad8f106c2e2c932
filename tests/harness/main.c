// Runs a program's tests under CUnit, in an environment that selects this build's driver.
#include "tests/harness/harness.h"

#include <CUnit/Basic.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct test {
    const char *name;
    void (*body)(void);
    bool only_when_named;
};

static struct test tests[4096];
static size_t test_count;
static char *scratch;
static pid_t scratch_owner;

void harness_register(const char *name, void (*body)(void), bool only_when_named)
{
    if (test_count == COUNT_OF(tests))
        abort();
    tests[test_count++] = (struct test){name, body, only_when_named};
}

const char *harness_scratch(void)
{
    return scratch;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static bool prepare_environment(void)
{
    const char *temporary = getenv("TMPDIR");
    char *cache;
    if (asprintf(&scratch, "%s/weft-test-XXXXXX", temporary ? temporary : "/tmp") < 0 ||
        !mkdtemp(scratch) || asprintf(&cache, "%s/cache", scratch) < 0)
        return false;
    scratch_owner = getpid();
    atexit(remove_scratch);
    const char *peer = getenv("HARNESS_PEER");
    setenv("OCL_ICD_VENDORS", peer ? peer : WEFT_BUILD_DIR "/vendors", 1);
    unsetenv("OCL_ICD_FILENAMES");
    setenv("WEFT_CACHE_DIR", cache, 1);
    setenv("WEFT_VERIFY", "1", 1);
    setenv("HARNESS_SCRATCH", scratch, 1);
    free(cache);
    return true;
}

static bool add_named(CU_pSuite suite, const char *name)
{
    for (size_t i = 0; i < test_count; i++)
        if (!strcmp(tests[i].name, name))
            return CU_add_test(suite, name, tests[i].body);
    fprintf(stderr, "no test is called %s; try --list\n", name);
    return false;
}

// The file that HARNESS_LEFT_OUT names has lines such as "PROGRAM TEST: reason".
static bool is_left_out(const char *program, const char *name)
{
    const char *path = getenv("HARNESS_LEFT_OUT");
    FILE *list = path ? fopen(path, "re") : NULL;
    if (!list)
        return false;
    char start[256], line[512];
    int length = snprintf(start, sizeof start, "%s %s:", program + strlen("test_"), name);
    bool found = false;
    while (!found && fgets(line, sizeof line, list))
        found = !strncmp(line, start, length);
    fclose(list);
    if (found)
        printf("Left out: %s", line);
    return found;
}

static bool add_tests(CU_pSuite suite, char **names)
{
    bool added = true;
    for (size_t i = 0; !*names && i < test_count; i++)
        if (!tests[i].only_when_named && !is_left_out(suite->pName, tests[i].name))
            added &= add_named(suite, tests[i].name);
    for (; *names; names++)
        added &= add_named(suite, *names);
    return added;
}

static int run_tests(const char *program, char **names, bool is_child)
{
    if (CU_initialize_registry() != CUE_SUCCESS ||
        !add_tests(CU_add_suite(program, NULL, NULL), names))
        return 2;
    CU_basic_set_mode(CU_BRM_VERBOSE);
    if (is_child) {
        CU_run_all_tests();
        if (CU_get_number_of_failures())
            CU_basic_show_failures(CU_get_failure_list());
    } else {
        CU_basic_run_tests();
    }
    bool passed = !CU_get_number_of_failures() && CU_get_number_of_asserts();
    CU_cleanup_registry();
    return !passed;
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "--list")) {
        for (size_t i = 0; i < test_count; i++)
            if (!tests[i].only_when_named)
                puts(tests[i].name);
        return 0;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    scratch = getenv("HARNESS_SCRATCH");
    bool is_child = scratch;
    if (!is_child && !prepare_environment()) {
        perror("cannot make a scratch folder");
        return 2;
    }
    return run_tests(basename(argv[0]), argv + 1, is_child);
}
