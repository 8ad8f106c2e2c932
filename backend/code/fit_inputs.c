#include "backend/code/fit_inputs.h"

#include <stddef.h>
#include <stdlib.h>

enum { STEP_LOW, STEP_HIGH, STEP_BETWEEN, STEPS_FOR_RANGE };

static int compare(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct fit_input));
}

static struct fit_input word_of(const struct weft_step *step)
{
    return (struct fit_input){(uint32_t)step->number, step->bits / 8,
                              step->kind == WEFT_STEP_ARGUMENT ? FIT_INPUT_SCALAR
                                                               : FIT_INPUT_LAUNCH_WORD};
}

static struct fit_input bound_of(const struct weft_step *step, size_t field)
{
    return (struct fit_input){(uint32_t)(step->number + field), sizeof(uint64_t), FIT_INPUT_BOUND};
}

struct fit_input *fit_inputs_list(const struct weft_footprint_program *program, uint32_t *count)
{
    struct fit_input *inputs = malloc((2 * program->count + 1) * sizeof *inputs), *end = inputs;
    if (!inputs)
        return NULL;
    for (uint64_t i = 0; i < program->count; i++) {
        const struct weft_step *step = &program->steps[i];
        if (step->kind == WEFT_STEP_ARGUMENT || step->kind == WEFT_STEP_LAUNCH_WORD) {
            *end++ = word_of(step);
        } else if (step->kind == WEFT_STEP_BUFFER_ACCESS) {
            *end++ = bound_of(step, offsetof(struct weft_buffer_argument, size));
            *end++ = bound_of(step, offsetof(struct weft_buffer_argument, before));
        } else if (step->kind == WEFT_STEP_LOCAL_ACCESS) {
            *end++ = bound_of(step, offsetof(struct weft_local_argument, size));
        }
    }
    qsort(inputs, (size_t)(end - inputs), sizeof *inputs, compare);
    *count = 0;
    for (const struct fit_input *input = inputs; input < end; input++)
        if (!*count || compare(&inputs[*count - 1], input) != 0)
            inputs[(*count)++] = *input;
    return inputs;
}

static void put_range(struct weft_step *steps, uint16_t first, uint8_t bits, struct fit_range range)
{
    steps += first;
    steps[STEP_LOW] = (struct weft_step){WEFT_STEP_CONSTANT, bits, .number = range.low};
    steps[STEP_HIGH] = (struct weft_step){WEFT_STEP_CONSTANT, bits, .number = range.high};
    steps[STEP_BETWEEN] =
        (struct weft_step){WEFT_STEP_BETWEEN, bits, first + STEP_LOW, .right = first + STEP_HIGH};
}

// Its steps are a zero, three for each range, and then the old ones. Where one of those read
// such a scalar, it now adds the zero to its range.
struct weft_footprint_program *fit_inputs_widen(const struct weft_footprint_program *program,
                                                const struct fit_input *inputs,
                                                const struct fit_range *ranges, uint32_t count)
{
    uint64_t added = 1;
    for (uint32_t i = 0; i < count; i++)
        added += ranges[i].low < ranges[i].high ? STEPS_FOR_RANGE : 0;
    if (program->count + added > WEFT_MAX_STEPS)
        return NULL;
    struct weft_footprint_program *wide =
        malloc(sizeof *wide + (program->count + added) * sizeof *wide->steps);
    if (!wide)
        return NULL;
    wide->count = program->count + added;
    wide->steps[0] = (struct weft_step){WEFT_STEP_CONSTANT, .bits = 64};
    struct weft_step *old =
        memcpy(&wide->steps[added], program->steps, program->count * sizeof *old);
    for (uint64_t i = 0; i < program->count; i++) {
        old[i].left += added;
        old[i].right += added;
    }
    uint16_t first = 1;
    for (uint32_t i = 0; i < count; i++) {
        if (ranges[i].low == ranges[i].high)
            continue;
        uint8_t bits = (uint8_t)(8 * inputs[i].size);
        put_range(wide->steps, first, bits, ranges[i]);
        for (uint64_t j = 0; j < program->count; j++)
            if (old[j].kind == WEFT_STEP_ARGUMENT && old[j].number == inputs[i].offset &&
                old[j].bits == bits)
                old[j] = (struct weft_step){WEFT_STEP_ADD, bits, .left = first + STEP_BETWEEN};
        first += STEPS_FOR_RANGE;
    }
    return wide;
}
