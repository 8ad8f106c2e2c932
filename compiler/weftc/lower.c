#include "compiler/weftc/lower.h"

#include "compiler/pipeline.h"
#include "compiler/program/names.h"
#include "compiler/program/options.h"
#include "compiler/program/reflect.h"
#include "compiler/program/shards.h"
#include "compiler/target/target.h"
#include "compiler/weftc/link.h"
#include "compiler/weftc/recent_code.h"
#include "compiler/weftc/stack_need.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void log_error(struct session *session, char *error)
{
    fprintf(session->log, "error: %s\n", error ? error : "out of memory");
    free(error);
}

// Generated code calls the C library and exports weft_*, and a program may use those names too.
static void avoid_reserved_name(LLVMValueRef global)
{
    const char *name = names_symbol(global);
    char *renamed;
    if (LLVMGetLinkage(global) != LLVMInternalLinkage ||
        (strncmp(name, "weft_", 5) != 0 && !dlsym(RTLD_DEFAULT, name)) ||
        asprintf(&renamed, "%s.cl", name) < 0)
        return;
    LLVMSetValueName2(global, renamed, strlen(renamed));
    free(renamed);
}

struct progress {
    struct session *session;
    bool is_reusable;
    struct digest fingerprint;
    LLVMMemoryBufferRef code;
};

static bool find_code(void *context, struct digest fingerprint)
{
    struct progress *progress = context;
    *progress =
        (struct progress){progress->session, true, fingerprint, recent_code_find(fingerprint)};
    return progress->code;
}

static void time_pass(void *context, const char *pass)
{
    session_step(((struct progress *)context)->session, pass);
}

static bool run_passes(struct session *session, const struct lower_job *job, LLVMModuleRef module,
                       struct modes modes, struct progress *progress)
{
    struct reflection reflection = {.module = module, .log = session->log};
    struct weft_kernel_info info =
        reflect_kernel(&reflection, LLVMGetNamedFunction(module, job->kernel));
    // The passes may rename the function, and its name goes with it.
    info.name = job->kernel;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        avoid_reserved_name(function);
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;
         global = LLVMGetNextGlobal(global))
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != SPACE_LOCAL)
            avoid_reserved_name(global);
    session_step(session, "extraction");

    struct pipeline_job pipeline = {
        .module = module,
        .kernel = &info,
        .variant = job->variant,
        .launch =
            job->launch && job->argument_bytes == info.argument_block_size ? job->launch : NULL,
        .optimise = !modes.unoptimised,
        .debug = modes.debug,
        .flushes_denormals = modes.denormals == DENORMALS_FLUSH,
        .stop_after = job->stop_after,
        .report = job->report,
        .has_code = job->output == LOWER_SHARED_OBJECT && !job->report ? find_code : NULL,
        .passed = time_pass,
        .context = progress,
    };
    char *error = NULL;
    bool passed = !reflection.failed && pipeline_run(&pipeline, &error);
    if (!passed && !reflection.failed)
        log_error(session, error);
    reflect_free_kernel(&info);
    session_step(session, "end of passes");
    return passed;
}

static LLVMMemoryBufferRef print_module(LLVMModuleRef module)
{
    char *text = LLVMPrintModuleToString(module);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
    LLVMDisposeMessage(text);
    return buffer;
}

static LLVMMemoryBufferRef generate(struct session *session, const struct lower_job *job,
                                    LLVMModuleRef module, struct modes modes)
{
    char *error;
    enum target_format format = job->output == LOWER_ASSEMBLY ? TARGET_ASSEMBLY : TARGET_OBJECT;
    LLVMMemoryBufferRef code = target_emit(module, format, !modes.unoptimised, &error);
    session_step(session, "code generation");
    if (!code) {
        log_error(session, error);
        return NULL;
    }
    if (format == TARGET_ASSEMBLY && !session->failed)
        return code;
    if (!session->failed)
        stack_need_record(code);
    LLVMMemoryBufferRef linked = session->failed ? NULL : link_shared_object(code, session->log);
    LLVMDisposeMemoryBuffer(code);
    session_step(session, "linking");
    return linked;
}

LLVMMemoryBufferRef lower_kernel(struct session *session, const struct lower_job *job)
{
    LLVMModuleRef module = shards_extract(session->context, job->bitcode, &job->kernel, 1);
    if (!module) {
        fprintf(session->log, "error: the program has no kernel '%s'\n", job->kernel);
        return NULL;
    }
    if (job->stop_after && !strcmp(job->stop_after, LOWER_FRONT_END))
        return print_module(module);
    struct modes modes = options_get_modes(module);
    modes.unoptimised |= modes.debug; // or a debugger would find few variables
    struct progress progress = {.session = session};
    if (!run_passes(session, job, module, modes, &progress) || progress.code)
        return progress.code;
    if (job->output == LOWER_IR)
        return print_module(module);
    LLVMMemoryBufferRef code = generate(session, job, module, modes);
    if (code && progress.is_reusable)
        recent_code_add(progress.fingerprint, code);
    return code;
}
