#include "backend/code/fit.h"

#include "support/footprint.h"
#include "support/log.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ANSWERS_KEPT 8

// The words of a kept answer. Its version is 0 until it is first written, and odd while it is being
// written, so a reader that sees the same even version before and after has read one whole answer.
enum { WORD_VERSION, WORD_FITS, WORD_SIZES, WORD_INPUTS = WORD_SIZES + 9 };

struct fit_input {
    uint32_t offset;
    uint16_t size;
    uint16_t is_of_launch; // or else of the argument block
};

static int compare_inputs(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct fit_input));
}

static void add_input(struct fit *fit, const struct weft_step *step, size_t field, size_t size)
{
    fit->inputs[fit->input_count++] = (struct fit_input){
        (uint32_t)(step->number + field), (uint16_t)size, step->kind == WEFT_STEP_LAUNCH_WORD};
}

static void add_inputs_of(struct fit *fit, const struct weft_step *step)
{
    switch (step->kind) {
    case WEFT_STEP_ARGUMENT:
    case WEFT_STEP_LAUNCH_WORD:
        add_input(fit, step, 0, step->bits / 8);
        break;
    case WEFT_STEP_BUFFER_ACCESS:
        add_input(fit, step, offsetof(struct weft_buffer_argument, size), sizeof(uint64_t));
        add_input(fit, step, offsetof(struct weft_buffer_argument, before), sizeof(uint64_t));
        fit->claim_count++;
        break;
    case WEFT_STEP_LOCAL_ACCESS:
        add_input(fit, step, offsetof(struct weft_local_argument, size), sizeof(uint64_t));
        fit->claim_count++;
        break;
    case WEFT_STEP_ARRAY_ACCESS:
        fit->claim_count++;
        break;
    default:
        break;
    }
}

static void drop_repeated_inputs(struct fit *fit)
{
    qsort(fit->inputs, fit->input_count, sizeof *fit->inputs, compare_inputs);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < fit->input_count; i++)
        if (!kept || compare_inputs(&fit->inputs[kept - 1], &fit->inputs[i]) != 0)
            fit->inputs[kept++] = fit->inputs[i];
    fit->input_count = kept;
}

static size_t answer_words(const struct fit *fit)
{
    return (size_t)WORD_INPUTS + fit->input_count;
}

bool fit_init(struct fit *fit, const struct weft_footprint_program *program,
              const char *kernel_name)
{
    *fit = (struct fit){.program = program, .kernel_name = kernel_name};
    if (!program)
        return true;
    fit->inputs = malloc((2 * program->count + 1) * sizeof *fit->inputs);
    if (!fit->inputs)
        return false;
    for (uint64_t i = 0; i < program->count; i++)
        add_inputs_of(fit, &program->steps[i]);
    drop_repeated_inputs(fit);
    fit->answers = calloc(ANSWERS_KEPT * answer_words(fit), sizeof *fit->answers);
    return fit->answers;
}

void fit_destroy(struct fit *fit)
{
    free(fit->inputs);
    free((void *)fit->answers);
}

static uint64_t value_of(struct fit_input input, const struct weft_launch *launch)
{
    const char *value =
        (const char *)(input.is_of_launch ? (const void *)launch : launch->arguments) +
        input.offset;
    uint64_t word = 0;
    // Nearly all have one of these sizes, and a fixed size needs no call.
    if (input.size == sizeof(uint64_t))
        memcpy(&word, value, sizeof(uint64_t));
    else if (input.size == sizeof(uint32_t))
        memcpy(&word, value, sizeof(uint32_t));
    else
        memcpy(&word, value, input.size);
    return word;
}

// The order keeps the second reading of a version behind the words that it vouches for.
static uint64_t load(const _Atomic uint64_t *word)
{
    return atomic_load_explicit(word, memory_order_acquire);
}

static void store(_Atomic uint64_t *word, uint64_t value)
{
    atomic_store_explicit(word, value, memory_order_release);
}

static bool is_for(const struct fit *fit, const _Atomic uint64_t *answer,
                   const struct weft_launch *launch)
{
    const _Atomic uint64_t *sizes = answer + WORD_SIZES;
    for (int i = 0; i < 3; i++, sizes += 3)
        if (load(&sizes[0]) != launch->global_size[i] || load(&sizes[1]) != launch->local_size[i] ||
            load(&sizes[2]) != launch->global_offset[i])
            return false;
    for (uint32_t i = 0; i < fit->input_count; i++)
        if (load(&answer[WORD_INPUTS + i]) != value_of(fit->inputs[i], launch))
            return false;
    return true;
}

// Gives up if another thread is writing the same answer.
static void remember(struct fit *fit, const struct weft_launch *launch, bool fits)
{
    uint32_t index = atomic_fetch_add_explicit(&fit->next_replaced, 1, memory_order_relaxed);
    _Atomic uint64_t *answer = fit->answers + index % ANSWERS_KEPT * answer_words(fit);
    uint64_t version = atomic_fetch_or(&answer[WORD_VERSION], 1);
    if (version & 1)
        return;
    store(&answer[WORD_FITS], fits);
    _Atomic uint64_t *sizes = answer + WORD_SIZES;
    for (int i = 0; i < 3; i++, sizes += 3) {
        store(&sizes[0], launch->global_size[i]);
        store(&sizes[1], launch->local_size[i]);
        store(&sizes[2], launch->global_offset[i]);
    }
    for (uint32_t i = 0; i < fit->input_count; i++)
        store(&answer[WORD_INPUTS + i], value_of(fit->inputs[i], launch));
    store(&answer[WORD_VERSION], version + 2);
}

enum fit_answer fit_evaluate(const struct fit *fit, const struct weft_launch *launch,
                             struct weft_footprint *arguments, uint32_t count)
{
    assert(launch->global_size[0] && launch->global_size[1] && launch->global_size[2]);
    void *workspace = malloc(footprint_workspace_size(fit->program));
    if (!workspace)
        return FIT_NO_MEMORY;
    // A launch without arguments would stand for every launch.
    assert(launch->arguments);
    struct footprint_query query = {
        .launch = launch, .arguments = arguments, .argument_count = count};
    bool fits = footprint_evaluate(fit->program, &query, workspace);
    free(workspace);
    return fits ? FIT_YES : FIT_NO;
}

__attribute__((noinline)) static enum fit_answer test_slowly(struct fit *fit,
                                                             const struct weft_launch *launch)
{
    enum fit_answer answer = fit_evaluate(fit, launch, NULL, 0);
    if (answer != FIT_NO_MEMORY)
        remember(fit, launch, answer == FIT_YES);
    if (answer == FIT_NO)
        log_note("a launch of kernel %s, of %" PRIu64 " x %" PRIu64 " x %" PRIu64
                 " work-items, does not fit the footprint of its code, and needs more checks",
                 fit->kernel_name, launch->global_size[0], launch->global_size[1],
                 launch->global_size[2]);
    return answer;
}

enum fit_answer fit_test_claims(struct fit *fit, const struct weft_launch *launch)
{
    const _Atomic uint64_t *answer = fit->answers;
    for (int i = 0; i < ANSWERS_KEPT; i++, answer += answer_words(fit)) {
        uint64_t version = load(&answer[WORD_VERSION]);
        if (!version || version & 1 || !is_for(fit, answer, launch))
            continue;
        bool fits = load(&answer[WORD_FITS]);
        if (load(&answer[WORD_VERSION]) == version)
            return fits ? FIT_YES : FIT_NO;
    }
    return test_slowly(fit, launch);
}
