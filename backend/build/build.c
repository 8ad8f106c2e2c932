#include "backend/build/build.h"

#include "backend/build/cache.h"
#include "backend/build/weftc_client.h"
#include "support/clock.h"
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
    return digest_extend(compiler_identity(), job->data, job->size);
}

static struct product *find_cached(struct digest key)
{
    struct wire_writer record = {0};
    struct product *product = NULL;
    if (cache_read(key, PROGRAM_SUFFIX, &record))
        product = product_create(&record);
    free(record.data);
    if (product && !product_is_current(product)) {
        product_release(product);
        return NULL;
    }
    return product;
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
    bool answered = !context.failed && compiler_ask(WEFT_REQUEST_BUILD, false, parts, 2, reply);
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
        else if (!(result.product = product_create(&reply)) && errno != ENOMEM)
            result = failure(WEFT_STATUS_FAILED, "error: the driver cannot read weftc's reply\n");
    }
    free(reply.data);
    if (result.product) {
        result.product->is_fresh = true;
        cache_write(key, PROGRAM_SUFFIX, wire_written(&result.product->record));
    }
    return result;
}

static struct build_result obtain(struct digest key, struct bytes job)
{
    struct build_result result = {.product = find_cached(key)};
    if (result.product)
        return result;
    int claim = cache_claim(key);
    result.product = find_cached(key);
    if (!result.product)
        result = compile(key, job);
    cache_unclaim(claim);
    return result;
}

static struct build_result finish(struct product *product, struct digest key,
                                  const struct build_request *request)
{
    if (request->source.size) {
        product->source = strndup(request->source.data, request->source.size);
        if (product->debug && !request->linking)
            cache_write_plain(key, SOURCE_SUFFIX, request->source);
    }
    char *log = strdup(product->log);
    if (log)
        return (struct build_result){WEFT_STATUS_DONE, log, product};
    product_release(product);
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
    trace_span("build", "program", began);
    return result.product ? finish(result.product, key, request) : result;
}

void build_remember_binary(const struct product *product)
{
    if (product->contents.type != BINARY_EXECUTABLE)
        return;
    struct build_input input = {WEFT_INPUT_BINARY, product->binary};
    struct build_request request = {.goal = BINARY_EXECUTABLE,
                                    .options = product->contents.options,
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
        wire_put_raw(&record, product->description.data, product->description.size);
        if (!record.failed)
            cache_write(key, PROGRAM_SUFFIX, wire_written(&record));
        if (product->source)
            cache_write(digest_of(product->contents.bitcode), BINARY_SOURCE_SUFFIX,
                        (struct bytes){product->source, strlen(product->source) + 1});
    }
    free(record.data);
}

char *build_recall_source(const struct product *product)
{
    struct wire_writer text = {0};
    if (cache_read(digest_of(product->contents.bitcode), BINARY_SOURCE_SUFFIX, &text) &&
        text.size && !text.data[text.size - 1])
        return text.data;
    free(text.data);
    return NULL;
}
