#include "backend/code/fit.h"

#include "backend/code/fit_inputs.h"
#include "support/footprint.h"
#include "support/log.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define ANSWERS_KEPT 8
#define GROWTH 4        // of a scalar's range, each time that a launch leaves it
#define LONGEST_PAUSE 6 // after guesses that fail, up to 1 << this launches go without one

// The words of a kept answer. Its version is 0 until it is first written, and odd while it is being
// written, so a reader that sees the same even version before and after has read one whole answer.
// Each input has two words: the ends of the range for which the answer holds.
enum { WORD_VERSION, WORD_FITS, WORD_SIZES, WORD_INPUTS = WORD_SIZES + 9 };

static size_t answer_words(const struct fit *fit)
{
    return WORD_INPUTS + (size_t)2 * fit->input_count;
}

static _Atomic uint64_t *answer_at(const struct fit *fit, uint32_t number)
{
    return fit->answers + number % ANSWERS_KEPT * answer_words(fit);
}

bool fit_init(struct fit *fit, const struct weft_footprint_program *program,
              const char *kernel_name)
{
    *fit = (struct fit){.program = program, .kernel_name = kernel_name};
    for (uint64_t i = 0; program && i < program->count; i++) {
        uint8_t kind = program->steps[i].kind;
        fit->claim_count += kind == WEFT_STEP_BUFFER_ACCESS || kind == WEFT_STEP_LOCAL_ACCESS ||
                            kind == WEFT_STEP_ARRAY_ACCESS;
        fit->reads_sizes |= kind == WEFT_STEP_LAUNCH_WORD;
        fit->uses_groups |= kind == WEFT_STEP_GROUP_ID || kind == WEFT_STEP_LOCAL_ID ||
                            kind == WEFT_STEP_LOCAL_SIZE;
    }
    if (!fit->claim_count)
        return true;
    fit->inputs = fit_inputs_list(program, &fit->input_count);
    fit->answers = calloc(ANSWERS_KEPT * answer_words(fit), sizeof *fit->answers);
    return fit->inputs && fit->answers;
}

void fit_destroy(struct fit *fit)
{
    free(fit->inputs);
    free((void *)fit->answers);
}

// ---- Kept answers

// The order keeps the second reading of a version behind the words that it vouches for.
static uint64_t load(const _Atomic uint64_t *word)
{
    return atomic_load_explicit(word, memory_order_acquire);
}

static void store(_Atomic uint64_t *word, uint64_t value)
{
    atomic_store_explicit(word, value, memory_order_release);
}

static struct fit_range range_of(const _Atomic uint64_t *answer, size_t input)
{
    const _Atomic uint64_t *ends = answer + WORD_INPUTS + 2 * input;
    return (struct fit_range){(int64_t)load(&ends[0]), (int64_t)load(&ends[1])};
}

// Whether, in one dimension, each work-item has ids that one of a kept launch had.
static bool is_part_of(const struct fit *fit, const _Atomic uint64_t *sizes,
                       const struct weft_launch *launch, int dimension)
{
    uint64_t size = launch->global_size[dimension], local = launch->local_size[dimension];
    uint64_t later = launch->global_offset[dimension] - load(&sizes[2]);
    if (fit->uses_groups && (later || local != load(&sizes[1]) || size % local))
        return false;
    return size <= load(&sizes[0]) && later <= load(&sizes[0]) - size;
}

// With `is_like`, whatever the launch's sizes and scalars are.
static inline bool is_for(const struct fit *fit, const _Atomic uint64_t *answer,
                          const struct weft_launch *launch, bool is_like)
{
    const _Atomic uint64_t *sizes = answer + WORD_SIZES;
    for (int i = 0; !is_like && i < 3; i++, sizes += 3) {
        bool is_same = load(&sizes[0]) == launch->global_size[i] &&
                       load(&sizes[1]) == launch->local_size[i] &&
                       load(&sizes[2]) == launch->global_offset[i];
        if (!is_same && !(load(&answer[WORD_FITS]) && is_part_of(fit, sizes, launch, i)))
            return false;
    }
    for (uint32_t i = 0; i < fit->input_count; i++) {
        struct fit_range range = range_of(answer, i);
        int64_t value = fit_input_value(fit->inputs[i], launch);
        if ((value < range.low || value > range.high) &&
            !(is_like && fit->inputs[i].kind == FIT_INPUT_SCALAR))
            return false;
    }
    return true;
}

// Without `ranges`, it holds for this launch's inputs alone. Gives up if another thread is writing
// the same answer.
static void remember(const struct fit *fit, _Atomic uint64_t *answer,
                     const struct weft_launch *launch, const struct fit_range *ranges, bool fits)
{
    uint64_t version = atomic_fetch_or(&answer[WORD_VERSION], 1);
    if (version & 1)
        return;
    store(&answer[WORD_FITS], fits);
    _Atomic uint64_t *sizes = answer + WORD_SIZES, *ends = answer + WORD_INPUTS;
    for (int i = 0; i < 3; i++, sizes += 3) {
        store(&sizes[0], launch->global_size[i]);
        store(&sizes[1], launch->local_size[i]);
        store(&sizes[2], launch->global_offset[i]);
    }
    for (uint32_t i = 0; i < fit->input_count; i++, ends += 2) {
        int64_t value = fit_input_value(fit->inputs[i], launch);
        store(&ends[0], (uint64_t)(ranges ? ranges[i].low : value));
        store(&ends[1], (uint64_t)(ranges ? ranges[i].high : value));
    }
    store(&answer[WORD_VERSION], version + 2);
}

// ---- New answers

static enum fit_answer evaluate(const struct weft_footprint_program *program,
                                const struct footprint_query *query)
{
    assert(query->launch->global_size[0]);
    assert(query->launch->arguments); // or it would stand for every launch
    void *workspace = malloc(footprint_workspace_size(program));
    if (!workspace)
        return FIT_NO_MEMORY;
    bool fits = footprint_evaluate(program, query, workspace);
    free(workspace);
    return fits ? FIT_YES : FIT_NO;
}

enum fit_answer fit_evaluate(const struct fit *fit, const struct weft_launch *launch,
                             struct weft_footprint *arguments, uint32_t count)
{
    return evaluate(fit->program, &(struct footprint_query){.launch = launch,
                                                            .arguments = arguments,
                                                            .argument_count = count});
}

// A range that holds `value`, and reaches further on the side where that has left `range`.
static struct fit_range grown(struct fit_range range, int64_t value, struct fit_input input)
{
    int64_t highest = INT64_MAX >> (64 - 8 * input.size);
    if (input.kind != FIT_INPUT_SCALAR || range.low > range.high)
        return (struct fit_range){value, value};
    if (value > range.high)
        range.high = (int64_t)MIN(range.low + GROWTH * ((__int128)value - range.low), highest);
    else if (value < range.low)
        range.low =
            (int64_t)MAX(range.high - GROWTH * ((__int128)range.high - value), -highest - 1);
    return range;
}

// Makes a launch take in a kept one, and reach further if it has outgrown that. Code that reads the
// sizes gets another answer for each anyway.
static void grow_size(const struct fit *fit, const _Atomic uint64_t *sizes,
                      struct weft_launch *launch, int dimension)
{
    uint64_t *size = &launch->global_size[dimension], local = launch->local_size[dimension],
             kept = load(&sizes[0]);
    if (fit->reads_sizes || *size == kept || *size > UINT32_MAX || kept > UINT32_MAX ||
        (fit->uses_groups && *size % local))
        return;
    *size = *size > kept ? 2 * *size : kept;
    launch->group_count[dimension] = (*size + local - 1) / local;
}

// Another thread may be writing `answer`, which only makes for a worse guess.
static bool try_growing(const struct fit *fit, _Atomic uint64_t *answer,
                        const struct weft_launch *launch)
{
    struct fit_range *ranges = malloc((fit->input_count + 1) * sizeof *ranges);
    if (!ranges)
        return false;
    for (uint32_t i = 0; i < fit->input_count; i++)
        ranges[i] =
            grown(range_of(answer, i), fit_input_value(fit->inputs[i], launch), fit->inputs[i]);
    struct weft_launch larger = *launch;
    for (int i = 0; i < 3; i++)
        grow_size(fit, answer + WORD_SIZES + (ptrdiff_t)3 * i, &larger, i);
    struct weft_footprint_program *wide =
        fit_inputs_widen(fit->program, fit->inputs, ranges, fit->input_count);
    bool fits = wide && evaluate(wide, &(struct footprint_query){.launch = &larger}) == FIT_YES;
    if (fits)
        remember(fit, answer, &larger, ranges, true);
    free(wide);
    free(ranges);
    return fits;
}

// A step number or a row changes from each launch to the next. So where only scalars and sizes have
// changed since a launch that fitted, this tries to prove a range of them at once. The counts are
// only hints.
static bool fits_with_its_successors(struct fit *fit, const struct weft_launch *launch)
{
    uint32_t pause = atomic_load_explicit(&fit->pause, memory_order_relaxed);
    if (pause) {
        atomic_store_explicit(&fit->pause, pause - 1, memory_order_relaxed);
        return false;
    }
    for (uint32_t age = 1, next = fit->next_replaced; age <= ANSWERS_KEPT; age++) {
        _Atomic uint64_t *answer = answer_at(fit, next - age);
        if (!load(&answer[WORD_FITS]) || !is_for(fit, answer, launch, true))
            continue;
        bool fits = try_growing(fit, answer, launch);
        uint32_t failures = fit->failed_guesses;
        fit->failed_guesses = fits ? 0 : MIN(failures + 1, LONGEST_PAUSE);
        fit->pause = fits ? 0 : (1U << failures) - 1;
        return fits;
    }
    return false;
}

__attribute__((noinline)) static enum fit_answer test_slowly(struct fit *fit,
                                                             const struct weft_launch *launch)
{
    if (fits_with_its_successors(fit, launch))
        return FIT_YES;
    enum fit_answer answer = fit_evaluate(fit, launch, NULL, 0);
    if (answer != FIT_NO_MEMORY)
        remember(fit, answer_at(fit, fit->next_replaced++), launch, NULL, answer == FIT_YES);
    if (answer == FIT_NO)
        log_note("a launch of kernel %s, of %" PRIu64 " x %" PRIu64 " x %" PRIu64
                 " work-items, does not fit the footprint of its code, and needs more checks",
                 fit->kernel_name, launch->global_size[0], launch->global_size[1],
                 launch->global_size[2]);
    return answer;
}

enum fit_answer fit_test_claims(struct fit *fit, const struct weft_launch *launch)
{
    uint32_t next = atomic_load_explicit(&fit->next_replaced, memory_order_relaxed);
    for (uint32_t age = 1; age <= ANSWERS_KEPT; age++) {
        const _Atomic uint64_t *answer = answer_at(fit, next - age);
        uint64_t version = load(&answer[WORD_VERSION]);
        if (!version || version & 1 || !is_for(fit, answer, launch, false))
            continue;
        bool fits = load(&answer[WORD_FITS]);
        if (load(&answer[WORD_VERSION]) == version)
            return fits ? FIT_YES : FIT_NO;
    }
    return test_slowly(fit, launch);
}
