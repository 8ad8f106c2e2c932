// The requests that weftc reads. In place of clang and LLVM, this reads all that they would be
// given.
#include "compiler/program/shards.h"
#include "compiler/spirv/spirv.h"
#include "compiler/weftc/build.h"
#include "compiler/weftc/lower.h"
#include "compiler/weftc/requests.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static struct bytes input;

static void check_text(const char *text, size_t size)
{
    fuzz_require(text >= input.data && text + size < input.data + input.size && !text[size],
                 "text lies within the request, and ends");
}

enum weft_status build_run(struct session *session, const struct build_job *job,
                           struct build *build)
{
    *build = (struct build){.type = job->goal};
    check_text(job->options, strlen(job->options));
    for (size_t i = 0; i < job->input_count; i++)
        check_text(job->inputs[i].bytes.data, job->inputs[i].bytes.size);
    for (size_t i = 0; i < job->header_count; i++) {
        check_text(job->headers[i].path, strlen(job->headers[i].path));
        check_text(job->headers[i].text, job->headers[i].size);
    }
    return session->failed ? WEFT_STATUS_FAILED : WEFT_STATUS_DONE;
}

void build_free(struct build *build)
{
    free(build->kernels);
}

bool shards_cut(struct bytes bitcode, const char *const *kernels, size_t count,
                struct wire_writer *shards)
{
    wire_put_bytes(shards, bitcode);
    return kernels && count;
}

LLVMMemoryBufferRef lower_kernel(struct session *session, const struct lower_job *job)
{
    check_text(job->bitcode.data, job->bitcode.size);
    check_text(job->kernel, strlen(job->kernel));
    fuzz_require(job->variant->known_count <= WEFT_MAX_KNOWN_VALUES, "the known values are there");
    fputs(job->kernel, session->log);
    return NULL;
}

void spirv_describe(struct bytes bytes, struct wire_writer *answer, FILE *log)
{
    (void)log;
    check_text(bytes.data, bytes.size);
    wire_put_number(answer, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = (struct bytes){(const char *)data, size};
    int directory = open(".", O_PATH | O_CLOEXEC);
    struct session session = {.log = fuzz_log()};
    struct wire_reader request = {.rest = input};
    struct wire_writer answer = {0};
    enum weft_status status =
        requests_answer(&session, wire_get_number(&request), &request, &answer);
    fuzz_require(!request.failed || status == WEFT_STATUS_FAILED, "a malformed request fails");
    free(answer.data);
    fuzz_require(!fchdir(directory) && !close(directory), "the corpus can still be found");
    return 0;
}
