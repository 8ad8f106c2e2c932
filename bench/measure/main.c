// Checks and times benchmark cases on the loader's first platform.
#include "bench/measure/runner.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

static const char usage[] =
    "usage: measure [OPTION...] [PATTERN...]\n"
    "  --list           name the cases\n"
    "  --check          run each once and check it, timing only its first result\n"
    "  --seconds S      how long to time each (0.2)\n"
    "  --warm-up S      how long to run each beforehand (0.15)\n"
    "  --spirv FOLDER   load FOLDER/NAME.spv in place of the source\n"
    "  --finish-each    wait for each launch before the next\n"
    "  --cache KIB      size the chains for this last-level cache, not the machine's\n"
    "  --serve          answer `open NAME`, `warm`, `time` and `close` on standard input\n";

enum mode { MODE_TIME, MODE_LIST, MODE_CHECK, MODE_SERVE };

struct options {
    enum mode mode;
    double seconds, warm_up;
    const char *spirv_folder;
    bool finishes_each;
    char **patterns;
};

double bench_cache_kibibytes;

static const struct bench_case *cases[256];
static size_t case_count;

void bench_register(const struct bench_case *definition)
{
    if (case_count == sizeof cases / sizeof *cases)
        bench_fail("too many cases");
    cases[case_count++] = definition;
}

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(2);
}

// Runs the case once, and gives the time from source to result. NULL if the device cannot run it.
static struct job *open_job(const struct device *device, const struct bench_case *definition,
                            double *seconds)
{
    if (definition->extension && !device_has_extension(device, definition->extension))
        return NULL;
    struct job *job = job_describe(definition);
    device_allocate(device, job);
    double start = timing_now();
    device_build(device, job);
    device_iterate(device, job);
    *seconds = timing_now() - start;
    return job;
}

// A driver may have recompiled the kernel since its first run, so its result is checked again.
static bool is_still_right(const struct device *device, struct job *job)
{
    device_reset(device, job);
    device_iterate(device, job);
    return results_are_right(device, job);
}

static void close_job(struct job *job)
{
    device_release(job);
    job_free(job);
}

static bool run_case(const struct device *device, const struct bench_case *definition,
                     const struct options *options)
{
    double first;
    struct job *job = open_job(device, definition, &first);
    if (!job) {
        printf("%-20s skipped\n", definition->name);
        return true;
    }
    bool right = results_are_right(device, job);
    printf("%-20s first %9.2f ms", definition->name, first * 1e3);
    if (options->mode == MODE_TIME) {
        timing_warm_up(device, job, options->warm_up);
        printf("  then %10.5f ms", timing_sample(device, job, options->seconds) * 1e3);
        right &= is_still_right(device, job);
    }
    puts(right ? "  right" : "  WRONG");
    close_job(job);
    return right;
}

static const struct bench_case *find_case(const char *pattern)
{
    for (size_t i = 0; i < case_count; i++)
        if (!fnmatch(pattern, cases[i]->name, 0))
            return cases[i];
    bench_fail("no case is called %s; try --list", pattern);
}

// Answers each request with one line, so that a script can interleave several drivers.
static void serve(const struct device *device, const struct options *options)
{
    struct job *job = NULL;
    char request[128], name[128];
    while (fgets(request, sizeof request, stdin)) {
        if (!job && sscanf(request, "open %127s", name) == 1) {
            double first;
            job = open_job(device, find_case(name), &first);
            puts(!job ? "skipped" : results_are_right(device, job) ? "right" : "wrong");
        } else if (job && !strcmp(request, "warm\n")) {
            timing_warm_up(device, job, options->warm_up);
            puts("warm");
        } else if (job && !strcmp(request, "time\n")) {
            printf("%g\n", timing_sample(device, job, options->seconds));
        } else if (job && !strcmp(request, "close\n")) {
            bool right = is_still_right(device, job);
            close_job(job);
            job = NULL;
            puts(right ? "right" : "wrong");
        } else {
            bench_fail("unexpected request: %s", request);
        }
    }
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"list", no_argument, NULL, MODE_LIST},
        {"check", no_argument, NULL, MODE_CHECK},
        {"serve", no_argument, NULL, MODE_SERVE},
        {"seconds", required_argument, NULL, 's'},
        {"warm-up", required_argument, NULL, 'w'},
        {"spirv", required_argument, NULL, 'i'},
        {"finish-each", no_argument, NULL, 'f'},
        {"cache", required_argument, NULL, 'c'},
        {0},
    };
    struct options options = {.seconds = 0.2, .warm_up = 0.15};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 's')
            options.seconds = strtod(optarg, NULL);
        else if (option == 'w')
            options.warm_up = strtod(optarg, NULL);
        else if (option == 'i')
            options.spirv_folder = optarg;
        else if (option == 'f')
            options.finishes_each = true;
        else if (option == 'c')
            bench_cache_kibibytes = strtod(optarg, NULL);
        else if (option == '?')
            bench_fail("%s", usage);
        else
            options.mode = option;
    }
    options.patterns = argv + optind;
    for (char **pattern = options.patterns; *pattern; pattern++)
        find_case(*pattern);
    return options;
}

static bool is_chosen(const struct bench_case *definition, char **patterns)
{
    bool chosen = !*patterns;
    for (; *patterns; patterns++)
        chosen |= !fnmatch(*patterns, definition->name, 0);
    return chosen;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    struct device device = {.spirv_folder = options.spirv_folder,
                            .finishes_each = options.finishes_each};
    setvbuf(stdout, NULL, _IOLBF, 0);
    // A driver's detached compiler stays our child, so that the warm-up can wait for it.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (options.mode != MODE_LIST)
        device_open(&device);
    if (options.mode == MODE_SERVE) {
        serve(&device, &options);
        return 0;
    }
    bool right = true;
    for (size_t i = 0; i < case_count; i++) {
        if (!is_chosen(cases[i], options.patterns))
            continue;
        if (options.mode == MODE_LIST)
            printf("%s %s\n", cases[i]->name, cases[i]->kind ? cases[i]->kind : "kernel");
        else
            right &= run_case(&device, cases[i], &options);
    }
    return !right;
}
