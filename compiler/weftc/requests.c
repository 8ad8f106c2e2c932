#include "compiler/weftc/requests.h"

#include "compiler/ir/heap.h"
#include "compiler/program/shards.h"
#include "compiler/spirv/spirv.h"
#include "compiler/weftc/build.h"
#include "compiler/weftc/lower.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static enum weft_status malformed(struct session *session)
{
    fputs("error: weftc could not read the driver's request\n", session->log);
    return WEFT_STATUS_FAILED;
}

static void put_argument(struct wire_writer *answer, const struct weft_argument_info *argument)
{
    wire_put_text(answer, argument->name);
    wire_put_text(answer, argument->type_name);
    wire_put_text(answer, argument->base_type_name);
    wire_put_number(answer, argument->kind);
    wire_put_number(answer, argument->offset);
    wire_put_number(answer, argument->size);
    wire_put_number(answer, argument->access);
    wire_put_number(answer, argument->qualifiers);
    wire_put_number(answer, argument->is_integer);
}

static void put_kernel(struct wire_writer *answer, const struct weft_kernel_info *kernel)
{
    wire_put_text(answer, kernel->name);
    wire_put_text(answer, kernel->attributes);
    wire_put_number(answer, kernel->argument_block_size);
    for (int i = 0; i < 3; i++)
        wire_put_number(answer, kernel->required_local_size[i]);
    wire_put_number(answer, kernel->required_sub_group_size);
    wire_put_number(answer, kernel->required_sub_group_count);
    wire_put_number(answer, kernel->dimensions);
    wire_put_number(answer, kernel->local_bytes);
    wire_put_number(answer, kernel->private_bytes);
    wire_put_number(answer,
                    (kernel->uses_groups ? WEFT_KERNEL_USES_GROUPS : 0) |
                        (kernel->uses_sub_groups ? WEFT_KERNEL_USES_SUB_GROUPS : 0) |
                        (kernel->uses_printf ? WEFT_KERNEL_USES_PRINTF : 0) |
                        (kernel->uses_variables ? WEFT_KERNEL_USES_VARIABLES : 0) |
                        (kernel->uses_stored_pointers ? WEFT_KERNEL_USES_STORED_POINTERS : 0) |
                        (kernel->needs_uniform_groups ? WEFT_KERNEL_NEEDS_UNIFORM_GROUPS : 0));
    wire_put_number(answer, kernel->argument_count);
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        put_argument(answer, &kernel->arguments[i]);
    wire_put_number(answer, kernel->argument_count - kernel->given_count);
    for (uint32_t i = kernel->given_count; i < kernel->argument_count; i++) {
        wire_put_number(answer, kernel->arguments[i].holder);
        wire_put_number(answer, kernel->arguments[i].holder_offset);
    }
}

static bool put_shards(struct wire_writer *answer, const struct build *build)
{
    size_t count = (build->kernel_count + SHARDS_KERNELS_EACH - 1) / SHARDS_KERNELS_EACH;
    wire_put_number(answer, count);
    if (count == 0)
        return true;
    if (count == 1 && build->bitcode_is_binary) {
        wire_put_text(answer, "");
        return true;
    }
    const char **names = heap_allocate(build->kernel_count, sizeof *names);
    for (size_t i = 0; i < build->kernel_count; i++)
        names[i] = build->kernels[i].name;
    bool cut = shards_cut(build->bitcode, names, build->kernel_count, answer);
    free(names);
    return cut;
}

static bool put_build(struct wire_writer *answer, const struct build *build)
{
    wire_put_number(answer, build->dependencies.count);
    wire_put_raw(answer, build->dependencies.list.data, build->dependencies.list.size);
    wire_put_bytes(answer, wire_written(&build->binary));
    wire_put_number(answer, build->modes.bounds);
    wire_put_number(answer, build->modes.width);
    wire_put_number(answer, build->modes.debug);
    wire_put_number(answer, build->modes.argument_info);
    wire_put_number(answer, build->modes.denormals == DENORMALS_FLUSH);
    if (build->type != BINARY_EXECUTABLE)
        return true;

    const struct variables *variables = &build->variables;
    wire_put_number(answer, variables->size);
    wire_put_number(answer, variables->global_bytes);
    wire_put_bytes(answer, wire_written(&variables->image));
    wire_put_number(answer, variables->relocations.size / (2 * sizeof(uint64_t)));
    wire_put_raw(answer, variables->relocations.data, variables->relocations.size);
    wire_put_number(answer, variables->shown_count);
    wire_put_raw(answer, variables->shown.data, variables->shown.size);
    if (!put_shards(answer, build))
        return false;
    wire_put_number(answer, build->kernel_count);
    for (size_t i = 0; i < build->kernel_count; i++) {
        wire_put_number(answer, i / SHARDS_KERNELS_EACH);
        put_kernel(answer, &build->kernels[i]);
    }
    return true;
}

static void get_job(struct wire_reader *request, struct build_job *job)
{
    job->goal = (enum binary_type)wire_get_bounded(request, BINARY_EXECUTABLE);
    job->linking = wire_get_number(request);
    job->options = wire_get_text(request);
    job->input_count = wire_get_count(request);
    struct build_input *inputs = heap_allocate(job->input_count, sizeof *inputs);
    for (size_t i = 0; i < job->input_count; i++) {
        inputs[i].form = (enum weft_input)wire_get_bounded(request, WEFT_INPUT_LLVM);
        inputs[i].name = WEFT_SOURCE_NAME;
        inputs[i].bytes = wire_get_bytes(request);
    }
    job->inputs = inputs;
    job->header_count = wire_get_count(request);
    struct clang_file *headers = heap_allocate(job->header_count, sizeof *headers);
    for (size_t i = 0; i < job->header_count; i++) {
        const char *name = wire_get_text(request);
        struct bytes text = wire_get_bytes(request);
        headers[i] = (struct clang_file){name, text.data, text.size};
    }
    job->headers = headers;
}

static enum weft_status run_build(struct session *session, const struct build_job *job,
                                  const char *directory, struct wire_writer *answer)
{
    // From a folder that is gone, the host finds no relative path. The same goes for this one.
    if (chdir(directory) && chdir("/proc/self/fdinfo"))
        return WEFT_STATUS_FAILED;
    struct build build;
    enum weft_status status = build_run(session, job, &build);
    if (status == WEFT_STATUS_DONE && !put_build(answer, &build))
        status = WEFT_STATUS_FAILED;
    build_free(&build);
    return status;
}

static enum weft_status answer_build(struct session *session, struct wire_reader *request,
                                     struct wire_writer *answer)
{
    const char *directory = wire_get_text(request);
    const char *debug_path = wire_get_text(request);
    struct build_job job = {.goal = BINARY_OBJECT, .debug_path = *debug_path ? debug_path : NULL};
    get_job(request, &job);
    enum weft_status status = request->failed || !job.input_count || !job.goal
                                  ? malformed(session)
                                  : run_build(session, &job, directory, answer);
    free((void *)job.inputs);
    free((void *)job.headers);
    return status;
}

static enum weft_status answer_kernel(struct session *session, struct wire_reader *request,
                                      struct wire_writer *answer)
{
    struct weft_variant variant;
    struct lower_job job = {.variant = &variant, .output = LOWER_SHARED_OBJECT};
    job.bitcode = wire_get_bytes(request);
    job.kernel = wire_get_text(request);
    wire_get_raw(request, &variant, sizeof variant);
    struct bytes sizes = wire_get_bytes(request), arguments = wire_get_bytes(request);
    struct weft_launch launch;
    if (request->failed || variant.known_count > WEFT_MAX_KNOWN_VALUES ||
        (sizes.size && sizes.size != sizeof launch))
        return malformed(session);
    void *aligned = malloc(arguments.size + 1);
    if (sizes.size && aligned) {
        memcpy(&launch, sizes.data, sizeof launch);
        launch.arguments = memcpy(aligned, arguments.data, arguments.size);
        job.launch = &launch;
        job.argument_bytes = arguments.size;
    }
    LLVMMemoryBufferRef code = lower_kernel(session, &job);
    free(aligned);
    if (!code)
        return WEFT_STATUS_FAILED;
    wire_put_bytes(answer, shards_bytes(code));
    LLVMDisposeMemoryBuffer(code);
    return WEFT_STATUS_DONE;
}

static enum weft_status answer_spirv(struct session *session, struct wire_reader *request,
                                     struct wire_writer *answer)
{
    struct bytes module = wire_get_bytes(request);
    if (request->failed)
        return malformed(session);
    spirv_describe(module, answer, session->log);
    return WEFT_STATUS_DONE;
}

enum weft_status requests_answer(struct session *session, uint64_t kind,
                                 struct wire_reader *request, struct wire_writer *answer)
{
    switch (kind) {
    case WEFT_REQUEST_BUILD:
        return answer_build(session, request, answer);
    case WEFT_REQUEST_KERNEL:
        return answer_kernel(session, request, answer);
    case WEFT_REQUEST_SPIRV:
        return answer_spirv(session, request, answer);
    default:
        return malformed(session);
    }
}
