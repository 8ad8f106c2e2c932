#include "backend/build/build.h"

#include "backend/build/cache.h"
#include "backend/build/weftc_client.h"
#include "support/clock.h"
#include "support/settings.h"
#include "support/trace.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROGRAM_SUFFIX ".program"
#define SOURCE_SUFFIX ".cl"
#define BINARY_SOURCE_SUFFIX ".source"

static struct digest put_job(struct wire_writer *job, const struct build_request *request)
{
    wire_put_number(job, request->goal);
    wire_put_number(job, request->linking);
    wire_put_text(job, request->options);
    wire_put_number(job, request->input_count);
    for (size_t i = 0; i < request->input_count; i++) {
        wire_put_number(job, request->inputs[i].form);
        wire_put_bytes(job, request->inputs[i].bytes);
    }
    wire_put_number(job, request->header_count);
    for (size_t i = 0; i < request->header_count; i++) {
        wire_put_text(job, request->headers[i].name);
        wire_put_bytes(job, request->headers[i].text);
    }
    return digest_extend(weftc_client_identity(), job->data, job->size);
}

static struct built_program *find_cached(struct digest key)
{
    struct wire_writer record = {0};
    struct built_program *program = NULL;
    if (cache_read(key, PROGRAM_SUFFIX, &record))
        program = built_program_create(&record);
    free(record.data);
    if (program && !built_program_is_current(program)) {
        built_program_release(program);
        return NULL;
    }
    return program;
}

static bool ask_compiler(struct digest key, struct bytes job, struct wire_writer *reply)
{
    struct wire_writer context = {0};
    char *directory = getcwd(NULL, 0);
    wire_put_text(&context, directory ? directory : "");
    free(directory);
    char debug_path[PATH_MAX];
    wire_put_text(&context, cache_path(key, SOURCE_SUFFIX, debug_path) ? debug_path : "");
    struct bytes parts[] = {wire_written(&context), job};
    bool answered =
        !context.failed && weftc_client_ask(WEFT_REQUEST_BUILD, "a program", parts, 2, reply);
    free(context.data);
    return answered;
}

static struct build_result failure(enum weft_status status, const char *log)
{
    char *copy = strdup(log);
    return (struct build_result){copy ? status : WEFT_STATUS_NO_MEMORY, copy, NULL};
}

static struct build_result compile(struct digest key, struct bytes job)
{
    struct build_result result = {.status = WEFT_STATUS_NO_MEMORY};
    struct wire_writer reply = {0};
    if (ask_compiler(key, job, &reply)) {
        struct wire_reader reader = {.rest = wire_written(&reply)};
        uint64_t status = wire_get_bounded(&reader, WEFT_STATUS_BAD_OPTIONS);
        errno = 0;
        if (status != WEFT_STATUS_DONE)
            result = failure((enum weft_status)status, wire_get_text(&reader));
        else if (!(result.program = built_program_create(&reply)) && errno != ENOMEM)
            result = failure(WEFT_STATUS_FAILED, "error: the driver cannot read weftc's reply\n");
    }
    free(reply.data);
    if (result.program) {
        result.program->is_fresh = true;
        cache_write(key, PROGRAM_SUFFIX, wire_written(&result.program->record));
    }
    return result;
}

static struct build_result obtain(struct digest key, struct bytes job)
{
    struct build_result result = {.program = find_cached(key)};
    if (result.program)
        return result;
    int claim = cache_claim(key);
    result.program = find_cached(key);
    if (!result.program)
        result = compile(key, job);
    cache_unclaim(claim);
    return result;
}

static struct build_result finish(struct built_program *program, struct digest key,
                                  const struct build_request *request)
{
    if (request->source.size) {
        program->source = strndup(request->source.data, request->source.size);
        if (program->debug && !request->linking)
            cache_write_plain(key, SOURCE_SUFFIX, request->source);
    }
    if (settings_check())
        program->origin = digest_of(request->source.size ? request->source : program->binary);
    char *log = strdup(program->log);
    if (log)
        return (struct build_result){WEFT_STATUS_DONE, log, program};
    built_program_release(program);
    return (struct build_result){.status = WEFT_STATUS_NO_MEMORY};
}

struct build_result build_program(const struct build_request *request)
{
    struct build_result result = {.status = WEFT_STATUS_NO_MEMORY};
    if (request->source.size > WEFT_MAX_SOURCE_BYTES) {
        char log[128];
        snprintf(log, sizeof log, "error: the source takes %zu bytes, and the limit is %d\n",
                 request->source.size, WEFT_MAX_SOURCE_BYTES);
        return failure(WEFT_STATUS_FAILED, log);
    }
    uint64_t began = clock_now();
    struct wire_writer job = {0};
    struct digest key = put_job(&job, request);
    if (!job.failed)
        result = obtain(key, wire_written(&job));
    free(job.data);
    trace_span("build", "a program", began); // a name that no kernel has
    return result.program ? finish(result.program, key, request) : result;
}

void build_remember_binary(const struct built_program *program)
{
    if (program->contents.type != BINARY_EXECUTABLE)
        return;
    struct build_input input = {WEFT_INPUT_BINARY, program->binary};
    struct build_request request = {.goal = BINARY_EXECUTABLE,
                                    .options = program->contents.options,
                                    .inputs = &input,
                                    .input_count = 1};
    struct wire_writer record = {0};
    struct digest key = put_job(&record, &request);
    char path[PATH_MAX];
    if (cache_path(key, PROGRAM_SUFFIX, path) && access(path, F_OK)) {
        record.size = 0;
        wire_put_number(&record, WEFT_STATUS_DONE);
        wire_put_text(&record, "");  // the log
        wire_put_number(&record, 0); // a binary depends on no file
        wire_put_raw(&record, program->description.data, program->description.size);
        if (!record.failed)
            cache_write(key, PROGRAM_SUFFIX, wire_written(&record));
        if (program->source)
            cache_write(digest_of(program->contents.bitcode), BINARY_SOURCE_SUFFIX,
                        (struct bytes){program->source, strlen(program->source) + 1});
    }
    free(record.data);
}

char *build_recall_source(const struct built_program *program)
{
    struct wire_writer text = {0};
    if (cache_read(digest_of(program->contents.bitcode), BINARY_SOURCE_SUFFIX, &text) &&
        text.size && !text.data[text.size - 1])
        return text.data;
    free(text.data);
    return NULL;
}
