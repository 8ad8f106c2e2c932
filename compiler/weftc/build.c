#include "compiler/weftc/build.h"

#include "compiler/ir/heap.h"
#include "compiler/program/assembly.h"
#include "compiler/program/cxx.h"
#include "compiler/program/member_pointers.h"
#include "compiler/program/names.h"
#include "compiler/program/reflect.h"
#include "compiler/program/shards.h"
#include "compiler/program/undefined.h"
#include "compiler/spirv/spirv.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>

static LLVMModuleRef parse_llvm(struct session *session, const char *name, struct bytes bytes)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bytes.data, bytes.size, name, true);
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext2(session->context, buffer, &module, &message)) {
        fputs(message, session->log);
        LLVMDisposeMessage(message);
        module = NULL;
    }
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

static LLVMModuleRef load_binary(struct session *session, const struct build_input *input,
                                 struct build *build)
{
    struct binary binary;
    const char *problem = binary_read(input->bytes, &binary);
    if (problem) {
        fprintf(session->log, "error: cannot use the program binary: %s\n", problem);
        return NULL;
    }
    // An executable keeps its bytes, and so shares cached code with the program that it came from.
    if (binary.type == BINARY_EXECUTABLE)
        build->bitcode = binary.bitcode;
    return parse_llvm(session, input->name, binary.bitcode);
}

static LLVMModuleRef load_source(struct session *session, const struct build_job *job,
                                 const struct build_input *input, struct frontend_job *frontend)
{
    const struct options *options = frontend->options;
    frontend->source = (struct clang_file){input->name, input->bytes.data, input->bytes.size};
    frontend->shown_name = options->source_name   ? options->source_name
                           : options->modes.debug ? job->debug_path
                                                  : NULL;
    frontend->headers = job->headers;
    frontend->header_count = job->header_count;
    LLVMModuleRef module = frontend_compile(session, frontend);
    if (module)
        assembly_remove_empty(module);
    if (module && options->is_cxx)
        cxx_drop_hints(module);
    return module;
}

// One floating-point mode serves a whole launch, so denormals go only if every part allows it.
static bool link_into(LLVMModuleRef linked, LLVMModuleRef module)
{
    bool disagree = (options_get_modes(linked).denormals == DENORMALS_FLUSH) !=
                    (options_get_modes(module).denormals == DENORMALS_FLUSH);
    if (LLVMLinkModules2(linked, module))
        return false;
    if (disagree)
        options_add_modes(linked, (struct modes){.denormals = DENORMALS_KEEP});
    return true;
}

static LLVMModuleRef load_and_link(struct session *session, const struct build_job *job,
                                   const struct options *options, struct build *build)
{
    struct frontend_job frontend = {.options = options, .dependencies = &build->dependencies};
    LLVMModuleRef linked = NULL;
    for (size_t i = 0; i < job->input_count; i++) {
        const struct build_input *input = &job->inputs[i];
        LLVMModuleRef module = NULL;
        switch (input->form) {
        case WEFT_INPUT_SOURCE:
            module = load_source(session, job, input, &frontend);
            break;
        case WEFT_INPUT_BINARY:
            module = load_binary(session, input, build);
            break;
        case WEFT_INPUT_SPIRV:
            module = spirv_read(session->context, input->bytes, options, session->log);
            break;
        case WEFT_INPUT_LLVM:
            module = parse_llvm(session, input->name, input->bytes);
            break;
        }
        if (module && input->form != WEFT_INPUT_BINARY)
            half_widen(module, options->half);
        if (!module || (linked && !link_into(linked, module)))
            return NULL;
        linked = linked ? linked : module;
    }
    return linked;
}

static void write_bitcode(LLVMModuleRef module, struct build *build)
{
    if (build->buffer)
        LLVMDisposeMemoryBuffer(build->buffer);
    build->buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    build->bitcode = shards_bytes(build->buffer);
}

static bool describe_kernels(struct session *session, LLVMModuleRef module,
                             const LLVMValueRef *kernels, struct build *build)
{
    struct reflection reflection = {.module = module, .log = session->log};
    for (; *kernels; kernels++)
        build->kernels[build->kernel_count++] = reflect_kernel(&reflection, *kernels);
    return !reflection.failed;
}

// In the order of the source, and then NULL.
static LLVMValueRef *list_kernels(LLVMModuleRef module, size_t *count)
{
    *count = 0;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        *count += names_is_kernel(function);
    LLVMValueRef *kernels = heap_allocate(*count + 1, sizeof(LLVMValueRef)), *next = kernels;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (names_is_kernel(function))
            *next++ = function;
    return kernels;
}

static bool finish_executable(struct session *session, LLVMModuleRef module, struct build *build)
{
    if (!variables_move(module, &build->variables, session->log))
        return false;
    build->bitcode_is_binary = !build->variables.count;
    size_t count;
    LLVMValueRef *kernels = list_kernels(module, &count);
    for (size_t i = 0; i < count; i++) {
        kernels[i] = member_pointers_lift(kernels[i]);
        build->bitcode_is_binary &= !member_pointers_count(kernels[i]);
    }
    if (!build->bitcode_is_binary)
        write_bitcode(module, build);
    build->kernels = heap_allocate(count, sizeof *build->kernels);
    bool is_described = describe_kernels(session, module, kernels, build);
    free(kernels);
    return is_described;
}

// Returns whether that changed the module.
static bool apply_modes(LLVMModuleRef module, struct modes wanted, struct build *build)
{
    struct modes held = options_get_modes(module);
    struct modes added = {
        .bounds = wanted.bounds == held.bounds ? 0 : wanted.bounds,
        .width = wanted.width == held.width ? 0 : wanted.width,
        .denormals = held.denormals ? DENORMALS_UNSAID : wanted.denormals,
        .debug = wanted.debug && !held.debug,
        .unoptimised = wanted.unoptimised && !held.unoptimised,
        .argument_info = wanted.argument_info && !held.argument_info,
    };
    options_add_modes(module, added);
    build->modes = options_get_modes(module);
    return added.bounds || added.width || added.denormals || added.debug || added.unoptimised ||
           added.argument_info;
}

static bool build_with(struct session *session, const struct build_job *job,
                       const struct options *options, struct build *build)
{
    LLVMModuleRef module = load_and_link(session, job, options, build);
    session_step(session, "front end");
    if (!module)
        return false;
    build->type = options->create_library ? BINARY_LIBRARY : job->goal;
    bool changed = apply_modes(module, options->modes, build);
    if (build->type == BINARY_EXECUTABLE) {
        changed |= cxx_add_constructor_kernel(module);
        changed |= undefined_remove_dead(module);
        shards_prepare(module);
    }
    if (changed || job->input_count > 1 || !build->bitcode.data)
        write_bitcode(module, build);
    binary_write(&build->binary, &(struct binary){build->type, job->options, build->bitcode});
    session_step(session, "bitcode");
    if (build->type == BINARY_EXECUTABLE && !finish_executable(session, module, build))
        return false;
    session_step(session, "reflection");
    return !session->failed;
}

enum weft_status build_run(struct session *session, const struct build_job *job,
                           struct build *build)
{
    *build = (struct build){0};
    struct options options;
    enum weft_status status = WEFT_STATUS_BAD_OPTIONS;
    if (options_parse(job->options, job->linking, &options, session->log))
        status = build_with(session, job, &options, build) ? WEFT_STATUS_DONE : WEFT_STATUS_FAILED;
    options_free(&options);
    return status;
}

void build_free(struct build *build)
{
    for (size_t i = 0; i < build->kernel_count; i++)
        reflect_free_kernel(&build->kernels[i]);
    free(build->kernels);
    variables_free(&build->variables);
    free(build->dependencies.list.data);
    free(build->binary.data);
    if (build->buffer)
        LLVMDisposeMemoryBuffer(build->buffer);
}
