#include "compiler/weftc/flags.h"

#include "compiler/abi/launch.h"
#include "compiler/abi/optimisations.h"
#include "compiler/pipeline.h"
#include "support/settings.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

static const char usage[] =
    "usage: weftc [FLAG...] FILE...\n"
    "Compiles OpenCL C, SPIR-V, LLVM IR (.ll, .bc) or program binaries as one program.\n"
    "- is standard input.\n"
    "\n"
    "What to compile:\n"
    "  -k, --kernel NAME        this kernel alone\n"
    "      --options TEXT       build options, as for clBuildProgram\n"
    "  -D NAME[=VALUE], -I DIR  the same as in --options\n"
    "      --width N            run N work-items at a time\n"
    "      --bounds MODE        guard, drop, fail or off\n"
    "      --check              add the checks of WEFT_CHECK\n"
    "      --plan NAME          estimated, scalar, lanes, wider or narrower\n"
    "      --skip LIST          leave out these optimisations, or all\n"
    "What the launches are like:\n"
    "      --local-size X[,Y[,Z]]\n"
    "      --global-size X[,Y[,Z]]\n"
    "      --cpu-cache KIB      what the last-level caches hold\n"
    "      --assume LIST        none, all, or some of small, zero-offset, uniform-groups, "
    "at-start\n"
    "                           (these four are the default), disjoint and aligned\n"
    "      --known NAME=VALUE   an integer or sampler argument; NAME+OFFSET for 4 bytes of "
    "another\n"
    "What to print:\n"
    "      --report             how each region runs\n"
    "      --ir[=PASS]          the IR after a pass, by default the last\n"
    "  -S, --asm                the assembly\n"
    "      --describe           each kernel's arguments and memory\n"
    "      --binary             a program binary, for clCreateProgramWithBinary\n"
    "  -o, --output FILE        write it to FILE; with none of the above, a kernel's shared "
    "object\n"
    "      --verify             check the IR after every pass\n"
    "      --time               the time of each step\n"
    "Other commands:\n"
    "      --list-passes, --list-optimisations, --show-cache, --clear-cache, --version, --help\n";

static const struct option long_flags[] = {
    {"kernel", required_argument, NULL, 'k'},
    {"options", required_argument, NULL, 'O'},
    {"width", required_argument, NULL, 'w'},
    {"bounds", required_argument, NULL, 'b'},
    {"check", no_argument, NULL, 'e'},
    {"plan", required_argument, NULL, 'y'},
    {"skip", required_argument, NULL, 'x'},
    {"local-size", required_argument, NULL, 'l'},
    {"global-size", required_argument, NULL, 'g'},
    {"cpu-cache", required_argument, NULL, 'K'},
    {"assume", required_argument, NULL, 'a'},
    {"known", required_argument, NULL, 'n'},
    {"report", no_argument, NULL, 'r'},
    {"ir", optional_argument, NULL, 'i'},
    {"asm", no_argument, NULL, 'S'},
    {"describe", no_argument, NULL, 'd'},
    {"binary", no_argument, NULL, 'B'},
    {"output", required_argument, NULL, 'o'},
    {"verify", no_argument, NULL, 'v'},
    {"time", no_argument, NULL, 't'},
    {"list-passes", no_argument, NULL, 'p'},
    {"list-optimisations", no_argument, NULL, 'P'},
    {"show-cache", no_argument, NULL, 'c'},
    {"clear-cache", no_argument, NULL, 'C'},
    {"serve", no_argument, NULL, 's'},
    {"version", no_argument, NULL, 'V'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

_Noreturn static void reject(const char *flag, const char *value, const char *expected)
{
    fprintf(stderr, "weftc: %s %s: expected %s\n", flag, value, expected);
    exit(EXIT_USAGE);
}

static void parse_size(const char *flag, const char *text, uint32_t size[3], uint64_t most)
{
    size[0] = size[1] = size[2] = 1;
    const char *next = text;
    for (int i = 0; i < 3; i++) {
        char *end;
        unsigned long value = strtoul(next, &end, 10);
        if (!value || value > most || (*end && *end != ','))
            break;
        size[i] = (uint32_t)value;
        if (!*end)
            return;
        next = end + 1;
    }
    reject(flag, text, "one to three sizes within the device's limits, with commas between");
}

static uint32_t parse_assumptions(char *list)
{
    static const struct {
        const char *name;
        uint32_t bits;
    } names[] = {
        {"none", 0},
        {"small", WEFT_ASSUME_SMALL},
        {"zero-offset", WEFT_ASSUME_ZERO_OFFSET},
        {"uniform-groups", WEFT_ASSUME_UNIFORM_GROUPS},
        {"disjoint", WEFT_ASSUME_DISJOINT},
        {"aligned", WEFT_ASSUME_ALIGNED},
        {"at-start", WEFT_ASSUME_AT_START},
    };
    uint32_t assumptions = 0;
    for (const char *word; (word = strsep(&list, ","));) {
        bool found = false;
        for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
            if (!strcmp(word, names[i].name) || !strcmp(word, "all")) {
                assumptions |= names[i].bits;
                found = true;
            }
        }
        if (!found)
            reject("--assume", word,
                   "none, all, small, zero-offset, uniform-groups, at-start, disjoint or aligned");
    }
    return assumptions;
}

static const char *parse_pass(const char *name)
{
    if (!name || !strcmp(name, LOWER_FRONT_END))
        return name;
    for (unsigned i = 0; pipeline_pass_name(i); i++)
        if (!strcmp(name, pipeline_pass_name(i)))
            return name;
    reject("--ir", name, "a name from --list-passes");
}

static void add_options(struct flags *flags, const char *text)
{
    if (flags->options.size)
        wire_put_raw(&flags->options, " ", 1);
    wire_put_raw(&flags->options, text, strlen(text));
}

// Adds one build option, whatever `value` holds.
static void add_option(struct flags *flags, const char *name, const char *value)
{
    add_options(flags, name);
    for (; *value; value++) {
        if (*value == ' ' || *value == '"')
            wire_put_raw(&flags->options, "\\", 1);
        wire_put_raw(&flags->options, value, 1);
    }
}

static bool parse_input_flag(int flag, struct flags *flags)
{
    switch (flag) {
    case 'k':
        flags->kernel = optarg;
        return true;
    case 'O':
        add_options(flags, optarg);
        return true;
    case 'D':
    case 'I':
        add_option(flags, flag == 'D' ? "-D" : "-I", optarg);
        return true;
    case 'w':
    case 'b':
        add_option(flags, flag == 'w' ? "-weft-width=" : "-weft-bounds=", optarg);
        return true;
    case 'e':
        flags->variant.checks = true;
        return true;
    case 'y':
        while (flags->variant.plan < WEFT_PLAN_COUNT &&
               strcmp(optarg, weft_plan_name(flags->variant.plan)) != 0)
            flags->variant.plan++;
        if (flags->variant.plan == WEFT_PLAN_COUNT)
            reject("--plan", optarg, "estimated, scalar, lanes, wider or narrower");
        return true;
    case 'x':
        if (weft_optimisations_parse(optarg, &flags->variant.skipped))
            reject("--skip", optarg, "all, or names from --list-optimisations with commas between");
        return true;
    case 'l':
        parse_size("--local-size", optarg, flags->variant.local_size, WEFT_MAX_GROUP_SIZE);
        return true;
    case 'g':
        parse_size("--global-size", optarg, flags->variant.global_size, UINT32_MAX);
        return true;
    case 'K': {
        uint32_t sizes[3];
        parse_size("--cpu-cache", optarg, sizes, INT32_MAX);
        flags->variant.cache_kibibytes = sizes[0];
        return true;
    }
    case 'a':
        flags->variant.assumptions = parse_assumptions(optarg);
        return true;
    case 'n':
        if (flags->known_count == WEFT_MAX_KNOWN_VALUES)
            reject("--known", optarg, "fewer known values");
        flags->known[flags->known_count++] = optarg;
        return true;
    default:
        return false;
    }
}

static bool parse_output_flag(int flag, struct flags *flags)
{
    switch (flag) {
    case 'r':
        flags->report = true;
        return true;
    case 'i':
        flags->output = LOWER_IR;
        flags->stop_after = parse_pass(optarg);
        return true;
    case 'S':
        flags->output = LOWER_ASSEMBLY;
        flags->stop_after = NULL;
        return true;
    case 'o':
        flags->output_path = optarg;
        return true;
    case 'v':
        flags->variant.verify = WEFT_VERIFY_CONTRACTS;
        return true;
    case 't':
        flags->timed = true;
        return true;
    default:
        return false;
    }
}

static enum flags_action parse_action(int flag)
{
    switch (flag) {
    case 'd':
        return ACTION_DESCRIBE;
    case 'B':
        return ACTION_WRITE_BINARY;
    case 's':
        return ACTION_SERVE;
    case 'c':
        return ACTION_SHOW_CACHE;
    case 'C':
        return ACTION_CLEAR_CACHE;
    case 'p':
        puts(LOWER_FRONT_END);
        for (unsigned i = 0; pipeline_pass_name(i); i++)
            puts(pipeline_pass_name(i));
        exit(EXIT_SUCCESS);
    case 'P':
        for (unsigned i = 0; i < WEFT_OPT_COUNT; i++)
            puts(weft_optimisation_name(i));
        exit(EXIT_SUCCESS);
    case 'V':
        puts("weftc " WEFT_VERSION);
        exit(EXIT_SUCCESS);
    case 'h':
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    default:
        fputs("weftc --help lists the flags\n", stderr);
        exit(EXIT_USAGE);
    }
}

void flags_parse(int count, char **words, struct flags *flags)
{
    *flags =
        (struct flags){.variant.assumptions = WEFT_ASSUME_SMALL | WEFT_ASSUME_ZERO_OFFSET |
                                              WEFT_ASSUME_UNIFORM_GROUPS | WEFT_ASSUME_AT_START};
    flags->variant.verify = settings_integer("WEFT_VERIFY", 0, 1, 0);
    for (int flag; (flag = getopt_long(count, words, "k:D:I:So:h", long_flags, NULL)) != -1;)
        if (!parse_input_flag(flag, flags) && !parse_output_flag(flag, flags))
            flags->action = parse_action(flag);
    wire_extend(&flags->options, 1);
    if (flags->variant.local_size[0])
        flags->variant.assumptions |= WEFT_ASSUME_UNIFORM_GROUPS;
    flags->files = words + optind;
    flags->file_count = (size_t)(count - optind);
    if (!flags->file_count && flags->action < ACTION_SERVE) {
        fputs(usage, stderr);
        exit(EXIT_USAGE);
    }
}

static bool parse_known(const char *text, const struct weft_argument_info *argument,
                        struct weft_known_value *known)
{
    char *end = (char *)text;
    *known = (struct weft_known_value){argument->offset, argument->size, 0};
    if (*end == '+') {
        unsigned long offset = strtoul(end + 1, &end, 0);
        if (offset > argument->size || offset + sizeof(uint32_t) > argument->size)
            return false;
        *known = (struct weft_known_value){argument->offset + offset, sizeof(uint32_t), 0};
    } else if (!argument->is_integer && argument->kind != WEFT_ARGUMENT_SAMPLER) {
        return false;
    }
    if (end[0] != '=' || !end[1])
        return false;
    errno = 0;
    known->bits = strtoull(end + 1, &end, 0) & (UINT64_MAX >> (64 - 8 * known->size));
    return !*end && !errno;
}

bool flags_add_known(const struct flags *flags, const struct weft_kernel_info *kernel,
                     struct weft_variant *variant)
{
    for (size_t i = 0; i < flags->known_count; i++) {
        const char *text = flags->known[i];
        size_t length = strcspn(text, "+=");
        const struct weft_argument_info *argument = NULL;
        for (uint32_t j = 0; j < kernel->argument_count; j++)
            if (!strncmp(kernel->arguments[j].name, text, length) &&
                !kernel->arguments[j].name[length])
                argument = &kernel->arguments[j];
        if (!argument ||
            !parse_known(text + length, argument, &variant->known[variant->known_count++])) {
            fprintf(stderr, "weftc: --known %s: expected an integer argument of %s and its value\n",
                    text, kernel->name);
            return false;
        }
    }
    return true;
}
