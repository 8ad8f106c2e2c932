#include "tests/kernels/runner/script.h"

#include "tests/harness/harness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MARGIN_PATTERN = 0xa5 };

// NAME(NUMBER, ...)
struct term {
    char name[16];
    int32_t numbers[SCRIPT_MAX_NUMBERS];
    unsigned count;
};

static int32_t largest_group(void)
{
    size_t size = 0;
    clGetDeviceInfo(harness_device(), CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof size, &size, NULL);
    return (int32_t)size;
}

static bool read_term(const struct script *script, char **cursor, struct term *term)
{
    char *text = *cursor + strspn(*cursor, " ");
    if (!*text || *text == '\n')
        return false;
    *term = (struct term){0};
    size_t length = strcspn(text, "(\n");
    memcpy(term->name, text, length < sizeof term->name ? length : 0);
    for (text += length; (*text == '(' || *text == ',') && term->count < SCRIPT_MAX_NUMBERS;) {
        int32_t number = (int32_t)strtol(text + 1, &text, 0);
        bool is_largest = !strncmp(text, "largest", 7);
        term->numbers[term->count++] = is_largest ? largest_group() : number;
        text += is_largest ? 7 : 0;
    }
    if (*text != ')')
        harness_abandon("%s: cannot read \"%.20s\"", script->path, *cursor);
    *cursor = text + 1;
    return true;
}

static bool has_bytes(const struct script_argument *argument)
{
    return argument->kind == ARGUMENT_BYTES || argument->kind == ARGUMENT_ALIGNED;
}

static struct script_argument argument_of(const struct script *script, const struct term *term)
{
    static const char *const names[] = {"zeros", "bytes", "aligned", "ints",  "floats",
                                        "same",  "local", "int",     "struct"};
    struct script_argument argument = {0};
    while (strcmp(names[argument.kind], term->name) != 0)
        if (++argument.kind == COUNT_OF(names))
            harness_abandon("%s: unknown argument %s", script->path, term->name);
    memcpy(argument.numbers, term->numbers, sizeof argument.numbers);
    if (argument.kind == ARGUMENT_INT || argument.kind == ARGUMENT_STRUCT)
        argument.size = 4 * term->count;
    else
        argument.size = (size_t)term->numbers[0] * (has_bytes(&argument) ? 1 : 4);
    return argument;
}

static struct script_launch read_launch(const struct script *script, char *text)
{
    struct script_launch launch = {
        .global = {1, 1, 1}, .local = {1, 1, 1}, .driver_chooses_local = true};
    for (struct term term; read_term(script, &text, &term);) {
        if (!strcmp(term.name, "values")) {
            memcpy(launch.values, term.numbers, sizeof launch.values);
            launch.value_count = term.count;
            continue;
        }
        size_t *sizes = !strcmp(term.name, "global")   ? launch.global
                        : !strcmp(term.name, "local")  ? launch.local
                        : !strcmp(term.name, "offset") ? launch.offset
                                                       : NULL;
        if (!sizes || term.count > 3)
            harness_abandon("%s: bad %s in a launch", script->path, term.name);
        for (unsigned i = 0; i < term.count; i++)
            sizes[i] = (uint32_t)term.numbers[i];
        launch.dimensions = term.count;
        launch.driver_chooses_local &= sizes != launch.local;
    }
    return launch;
}

static char *after(char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static void read_directive(struct script *script, char *line)
{
    char *text;
    if ((text = after(line, "arguments:"))) {
        for (struct term term;
             script->argument_count < SCRIPT_MAX_ARGUMENTS && read_term(script, &text, &term);)
            script->arguments[script->argument_count++] = argument_of(script, &term);
    } else if ((text = after(line, "launch:")) && script->launch_count < SCRIPT_MAX_LAUNCHES) {
        script->launches[script->launch_count++] = read_launch(script, text);
    } else if ((text = after(line, "options:")) && strcspn(text, "\n") < sizeof script->options) {
        memcpy(script->options, text, strcspn(text, "\n"));
    } else if (after(line, "divergent barriers")) {
        script->has_divergent_barriers = true;
    } else if (after(line, "strays")) {
        script->has_strays = true;
    } else if (after(line, "generated")) {
        script->is_generated = true;
    } else {
        harness_abandon("%s: cannot follow \"%.20s\"", script->path, line);
    }
}

struct script script_read(const char *path)
{
    struct script script = {.path = path, .source = harness_read_file(path)};
    for (char *line = script.source; (line = strstr(line, "//! "));)
        read_directive(&script, line += 4);
    if (!script.launch_count)
        harness_abandon("%s has no launch", path);
    return script;
}

bool script_is_buffer(const struct script_argument *argument)
{
    return argument->kind <= ARGUMENT_FLOATS;
}

const void *script_value(const struct script *script, const struct script_launch *launch,
                         unsigned index)
{
    unsigned position = 0;
    for (unsigned i = 0; i < index; i++)
        position += script->arguments[i].kind == ARGUMENT_INT;
    if (script->arguments[index].kind == ARGUMENT_INT && position < launch->value_count)
        return &launch->values[position];
    return script->arguments[index].numbers;
}

static size_t whole_pages(size_t size)
{
    size_t page = getpagesize();
    return (size + page - 1) / page * page;
}

static size_t margin_before(const struct script_argument *argument)
{
    return argument->kind == ARGUMENT_ALIGNED ? 0 : whole_pages(argument->size) - argument->size;
}

static void fill(void *data, const struct script_argument *argument, unsigned seed)
{
    unsigned short state[3] = {seed, 2 * seed + 1, 7};
    const int32_t *numbers = argument->numbers;
    for (int32_t i = 0; i < numbers[0]; i++) {
        double between = numbers[1] + erand48(state) * ((double)numbers[2] - numbers[1]);
        if (has_bytes(argument))
            ((uint8_t *)data)[i] = nrand48(state) >> 16;
        else if (argument->kind == ARGUMENT_INTS)
            ((int32_t *)data)[i] = (int32_t)__builtin_floor(between);
        else if (argument->kind == ARGUMENT_FLOATS)
            ((float *)data)[i] = (float)between;
    }
}

void *script_map_buffer(const struct script *script, unsigned index)
{
    const struct script_argument *argument = &script->arguments[index];
    size_t page = getpagesize(), usable = whole_pages(argument->size);
    char *mapping = mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping + page, usable, PROT_READ | PROT_WRITE))
        harness_abandon("cannot map %zu bytes", usable);
    char *data = mapping + page + margin_before(argument);
    memset(mapping + page, MARGIN_PATTERN, margin_before(argument));
    memset(data + argument->size, MARGIN_PATTERN,
           usable - margin_before(argument) - argument->size);
    fill(data, argument, index);
    return data;
}

bool script_margin_is_intact(const struct script_argument *argument, const void *data)
{
    size_t before = margin_before(argument);
    const uint8_t *margin =
        before ? (const uint8_t *)data - before : (const uint8_t *)data + argument->size;
    for (size_t i = 0; i < whole_pages(argument->size) - argument->size; i++)
        if (margin[i] != MARGIN_PATTERN)
            return false;
    return true;
}

void script_unmap_buffer(const struct script_argument *argument, void *data)
{
    size_t page = getpagesize();
    munmap((char *)data - margin_before(argument) - page, whole_pages(argument->size) + 2 * page);
}
