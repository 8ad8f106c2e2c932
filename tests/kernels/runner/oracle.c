#include "tests/kernels/runner/oracle.h"

#include "tests/harness/harness.h"
#include "tests/kernels/runner/work_item.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 20 << 20, TIME_LIMIT_SECONDS = 30 };

// Each work-item of a group is a fibre, which yields at a barrier.
struct fibre {
    ucontext_t context;
    struct work_item item;
    void *stack;
    bool finished;
};

static ucontext_t scheduler;
static struct fibre *running;
static void (*entry)(void **arguments);
static const struct work_item **current_item;
static unsigned *strays_seen;
static void *arguments[SCRIPT_MAX_ARGUMENTS];

static void yield(void)
{
    swapcontext(&running->context, &scheduler);
}

static void run_work_item(void)
{
    entry(arguments);
    running->finished = true;
}

static void start_fibre(struct fibre *fibre, const struct work_item *group, size_t index)
{
    fibre->item = *group;
    for (int axis = 0; axis < 3; axis++) {
        fibre->item.local_id[axis] = index % group->local_size[axis];
        fibre->item.global_id[axis] += fibre->item.local_id[axis];
        index /= group->local_size[axis];
    }
    if (!fibre->stack)
        fibre->stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    fibre->finished = false;
    getcontext(&fibre->context);
    fibre->context.uc_stack = (stack_t){.ss_sp = fibre->stack, .ss_size = STACK_BYTES};
    fibre->context.uc_link = &scheduler;
    makecontext(&fibre->context, run_work_item, 0);
}

static void run_group(struct fibre *fibres, const struct work_item *group)
{
    size_t count = group->local_size[0] * group->local_size[1] * group->local_size[2];
    for (size_t i = 0; i < count; i++)
        start_fibre(&fibres[i], group, i);
    for (size_t left = count; left;) {
        for (running = fibres; running < fibres + count; running++) {
            if (running->finished)
                continue;
            *current_item = &running->item;
            swapcontext(&scheduler, &running->context);
            left -= running->finished;
        }
    }
}

// Describes the group's first work-item. False when the launch has no such group.
static bool describe_group(const struct script_launch *launch, size_t index,
                           struct work_item *group)
{
    *group = (struct work_item){.dimensions = launch->dimensions, .barrier = yield};
    for (int axis = 0; axis < 3; axis++) {
        size_t global = launch->global[axis], local = launch->local[axis];
        group->group_count[axis] = (global + local - 1) / local;
        group->group_id[axis] = index % group->group_count[axis];
        index /= group->group_count[axis];
        size_t start = group->group_id[axis] * local;
        group->offset[axis] = launch->offset[axis];
        group->global_id[axis] = launch->offset[axis] + start;
        group->global_size[axis] = global;
        group->enqueued_local_size[axis] = local;
        group->local_size[axis] = global - start < local ? global - start : local;
    }
    return index == 0;
}

static void prepare_arguments(const struct script *script, const struct script_launch *launch)
{
    for (unsigned i = 0; i < script->argument_count; i++) {
        const struct script_argument *argument = &script->arguments[i];
        if (script_is_buffer(argument) || argument->kind == ARGUMENT_LOCAL)
            arguments[i] = script_map_buffer(script, i);
        else if (argument->kind == ARGUMENT_SAME)
            arguments[i] = arguments[argument->numbers[0]];
        else
            arguments[i] = (void *)script_value(script, launch, i);
    }
}

// Runs in a process of its own, which frees nothing.
static bool run_launches(const struct script *script, FILE *results)
{
    if (!entry || !results)
        return false;
    for (const struct script_launch *launch = script->launches;
         launch < script->launches + script->launch_count; launch++) {
        struct fibre *fibres =
            calloc(launch->local[0] * launch->local[1] * launch->local[2], sizeof *fibres);
        struct work_item group;
        prepare_arguments(script, launch);
        *strays_seen = 0;
        for (size_t index = 0; describe_group(launch, index, &group); index++)
            run_group(fibres, &group);
        if (*strays_seen && !script->has_strays)
            return false;
        fwrite(strays_seen, sizeof *strays_seen, 1, results);
        for (unsigned i = 0; i < script->argument_count; i++)
            if (script_is_buffer(&script->arguments[i]))
                fwrite(arguments[i], 1, script->arguments[i].size, results);
    }
    return fclose(results) == 0;
}

static void write_kernel(FILE *file, const struct script *script, size_t index)
{
    fprintf(file, "#define test test_%zu\n#line 1\n%s\nvoid entry_%zu(void **arguments) { test(",
            index, script->source, index);
    for (unsigned i = 0; i < script->argument_count; i++) {
        enum argument_kind kind = script->arguments[i].kind;
        const char *cast = kind == ARGUMENT_INT      ? "*(int *)"
                           : kind == ARGUMENT_STRUCT ? "*(struct parameters *)"
                                                     : "";
        fprintf(file, "%s%sarguments[%u]", i ? ", " : "", cast, i);
    }
    fputs("); }\n#undef test\n", file);
}

static struct harness_outcome compile(const char *program, const char *library)
{
    const char *command[] = {
        "clang-22", "-shared", "-fPIC", "-O0", "-w", "-fsigned-char", "-ffp-contract=off",
        // What Weft defines, though C does not.
        "-fwrapv", "-fno-strict-aliasing", "-fno-strict-float-cast-overflow",
        "-ftrivial-auto-var-init=zero", "-ftrivial-auto-var-init-max-size=64",
        "-fsanitize=undefined",
        "-fno-sanitize=shift-base,signed-integer-overflow,float-cast-overflow",
        // These double the time to compile, and the guard pages find as much.
        "-fno-sanitize=null,pointer-overflow", "-fsanitize-trap=all", "-iquote",
        (WEFT_SOURCE_DIR "/tests/kernels/runner"), program, "-o", library,
        "-nostdlib", // a third quicker; load() has the libraries
        "-lgcc",     // for halves, and for atomics on AArch64
        harness_emulator() ? "--target=aarch64-linux-gnu" : NULL, NULL};
    return harness_command(command, NULL);
}

// Makes one library of the scripts from `first` to before `end`. Only a lone script's errors count.
static void *load(const struct script *scripts, size_t first, size_t end)
{
    char program[PATH_MAX], library[PATH_MAX];
    snprintf(program, sizeof program, "%s/oracle.c", harness_scratch());
    snprintf(library, sizeof library, "%s/oracle-%zu.so", harness_scratch(), first);
    FILE *file = fopen(program, "we");
    fputs("#include \"plain_c.h\"\n", file);
    for (size_t i = first; i < end; i++)
        write_kernel(file, &scripts[i], i);
    fclose(file);
    struct harness_outcome outcome = compile(program, library);
    void *handle = NULL;
    if (outcome.status == 0 && dlopen(LIBM_SO, RTLD_NOW | RTLD_GLOBAL))
        handle = dlopen(library, RTLD_NOW);
    CHECK_THAT(handle || end - first > 1, "%s is not plain C:\n%s", scripts[first].path,
               outcome.status ? outcome.output : dlerror());
    free(outcome.output);
    return handle;
}

static void run_script(const struct script *script, size_t index, void *library)
{
    char name[32];
    snprintf(name, sizeof name, "entry_%zu", index);
    entry = dlsym(library, name);
    current_item = dlsym(library, "current_item");
    strays_seen = dlsym(library, "strays_seen");
    pid_t child = fork();
    if (!child) {
        alarm(TIME_LIMIT_SECONDS);
        _exit(!run_launches(script, fopen(oracle_results(index), "we")));
    }
    int status = -1;
    waitpid(child, &status, 0);
    if (!CHECK_THAT(status == 0, "%s is ill-defined as plain C: wait status %#x", script->path,
                    status))
        remove(oracle_results(index));
}

static bool run_together(const struct script *scripts, size_t first, size_t end)
{
    void *library = load(scripts, first, end);
    if (!library)
        return false;
    for (size_t i = first; i < end; i++)
        run_script(&scripts[i], i, library);
    dlclose(library);
    return true;
}

// Starting clang takes longer than compiling a kernel, so generated ones share a library.
void oracle_run(const struct script *scripts, size_t count)
{
    bool may_share = count > 1;
    for (size_t i = 0; i < count; i++)
        may_share &= scripts[i].is_generated;
    if (may_share && run_together(scripts, 0, count))
        return;
    for (size_t i = 0; i < count; i++)
        run_together(scripts, i, i + 1);
}

const char *oracle_results(size_t index)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/expected-%zu", harness_scratch(), index);
    return path;
}
