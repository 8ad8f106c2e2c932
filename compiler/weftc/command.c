#include "compiler/weftc/command.h"

#include "compiler/ir/heap.h"
#include "compiler/program/shards.h"
#include "compiler/spirv/spirv.h"
#include "compiler/weftc/build.h"
#include "support/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_input(const char *path, struct build_input *input)
{
    bool is_piped = !strcmp(path, "-");
    struct wire_writer contents = {0};
    bool complete =
        is_piped ? file_read_descriptor(STDIN_FILENO, &contents) : file_read(path, &contents);
    if (!complete)
        fprintf(stderr, "weftc: cannot read %s: %s\n", path, strerror(errno));
    const char *suffix = strrchr(path, '.');
    bool is_llvm = suffix && (!strcmp(suffix, ".ll") || !strcmp(suffix, ".bc"));
    bool is_spirv = suffix && !strcmp(suffix, ".spv");
    input->name = is_piped ? WEFT_SOURCE_NAME : path;
    input->bytes = wire_written(&contents);
    input->form = binary_is_tagged(input->bytes)              ? WEFT_INPUT_BINARY
                  : is_spirv || spirv_is_tagged(input->bytes) ? WEFT_INPUT_SPIRV
                  : is_llvm                                   ? WEFT_INPUT_LLVM
                                                              : WEFT_INPUT_SOURCE;
    return complete;
}

static void describe(const struct weft_kernel_info *kernel, FILE *output)
{
    static const char *const kinds[] = {"value", "global", "constant", "local", "image", "sampler"};
    static const char *const accesses[] = {"unused", "read", "written", "read and written"};
    fprintf(output, "kernel %s: %lu bytes local, %lu bytes private%s%s%s%s%s\n", kernel->name,
            kernel->local_bytes, kernel->private_bytes, kernel->uses_groups ? ", uses groups" : "",
            kernel->uses_variables ? ", uses variables" : "",
            kernel->uses_printf ? ", uses printf" : "", *kernel->attributes ? ", " : "",
            kernel->attributes);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->arguments[i];
        if (i < kernel->given_count)
            fprintf(output, "  %s: %s %s", argument->name, kinds[argument->kind],
                    argument->type_name);
        else
            fprintf(output, "  %s+%u: %s pointer", kernel->arguments[argument->holder].name,
                    argument->holder_offset, kinds[argument->kind]);
        if (argument->kind == WEFT_ARGUMENT_VALUE || argument->kind == WEFT_ARGUMENT_SAMPLER)
            fprintf(output, ", %u bytes\n", argument->size);
        else
            fprintf(output, ", %s\n", accesses[argument->access]);
    }
}

static bool compile(const struct flags *flags, const struct build *build,
                    const struct weft_kernel_info *kernel, FILE *output)
{
    struct weft_variant variant = flags->variant;
    variant.bounds = build->modes.bounds ? build->modes.bounds - 1 : WEFT_BOUNDS_GUARD;
    variant.width = build->modes.width;
    if (!variant.local_size[0] && kernel->uses_groups &&
        (variant.assumptions & WEFT_ASSUME_UNIFORM_GROUPS))
        memcpy(variant.local_size, kernel->required_local_size, sizeof variant.local_size);
    // Without a global size, the range is taken to be large in each dimension that the kernel uses.
    for (uint32_t i = 0; i < 3 && !(kernel->uses_groups && variant.local_size[0]); i++)
        if (variant.global_size[0] || variant.assumptions)
            variant.extent_hint[i] =
                weft_extent_hint(variant.global_size[0]   ? variant.global_size[i]
                                 : i < kernel->dimensions ? UINT64_MAX
                                                          : 1);
    if (!flags_add_known(flags, kernel, &variant))
        return false;
    struct lower_job job = {
        .bitcode = build->bitcode,
        .kernel = kernel->name,
        .variant = &variant,
        .output = flags->output,
        .stop_after = flags->stop_after,
        .report = flags->report ? stdout : NULL,
    };
    struct session session;
    session_start(&session, stderr);
    session.timed = flags->timed;
    if (flags->timed)
        fprintf(stderr, "kernel %s\n", kernel->name);
    LLVMMemoryBufferRef result = lower_kernel(&session, &job);
    session_end(&session);
    if (!result)
        return false;
    if (flags->output != LOWER_SHARED_OBJECT || flags->output_path)
        fwrite(LLVMGetBufferStart(result), 1, LLVMGetBufferSize(result), output);
    LLVMDisposeMemoryBuffer(result);
    return true;
}

static bool is_chosen(const struct flags *flags, const struct weft_kernel_info *kernel)
{
    return !flags->kernel || !strcmp(flags->kernel, kernel->name);
}

static bool check_choice(const struct flags *flags, const struct build *build)
{
    size_t chosen = 0;
    for (size_t i = 0; i < build->kernel_count; i++)
        chosen += is_chosen(flags, &build->kernels[i]);
    bool needs_one = flags->kernel || (flags->action == ACTION_COMPILE && flags->output_path &&
                                       flags->output == LOWER_SHARED_OBJECT);
    if (!needs_one || chosen == 1)
        return true;
    fputs("weftc: name one of these kernels with --kernel:", stderr);
    for (size_t i = 0; i < build->kernel_count; i++)
        fprintf(stderr, " %s", build->kernels[i].name);
    fputc('\n', stderr);
    return false;
}

static bool write_output(const struct flags *flags, const struct build *build)
{
    FILE *output = flags->output_path ? fopen(flags->output_path, "we") : stdout;
    bool done = output != NULL;
    if (done && flags->action == ACTION_WRITE_BINARY)
        fwrite(build->binary.data, 1, build->binary.size, output);
    for (size_t i = 0; output && i < build->kernel_count; i++) {
        if (!is_chosen(flags, &build->kernels[i]))
            continue;
        if (flags->action == ACTION_DESCRIBE)
            describe(&build->kernels[i], output);
        else if (flags->action == ACTION_COMPILE)
            done &= compile(flags, build, &build->kernels[i], output);
    }
    bool written = output && !fflush(output) && !ferror(output);
    if (!written)
        fprintf(stderr, "weftc: cannot write %s: %s\n",
                flags->output_path ? flags->output_path : "the output", strerror(errno));
    if (output && output != stdout)
        fclose(output);
    return done && written;
}

static bool build_and_write(const struct flags *flags, const struct build_input *inputs)
{
    struct build_job job = {.goal = BINARY_EXECUTABLE,
                            .options = flags->options.data,
                            .inputs = inputs,
                            .input_count = flags->file_count};
    struct session session;
    session_start(&session, stderr);
    session.timed = flags->timed;
    session.keeps_names = flags->output == LOWER_IR;
    struct build build;
    bool done = build_run(&session, &job, &build) == WEFT_STATUS_DONE &&
                check_choice(flags, &build) && write_output(flags, &build);
    build_free(&build);
    session_end(&session);
    return done;
}

bool command_run(const struct flags *flags)
{
    struct build_input *inputs = heap_allocate(flags->file_count, sizeof *inputs);
    bool done = true;
    for (size_t i = 0; done && i < flags->file_count; i++)
        done = read_input(flags->files[i], &inputs[i]);
    done = done && build_and_write(flags, inputs);
    for (size_t i = 0; i < flags->file_count; i++)
        free((void *)inputs[i].bytes.data);
    free(inputs);
    return done;
}
