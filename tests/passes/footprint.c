// A random program of steps is run for every work-item and every loaded value. What it accesses
// must lie within its footprint, and an access that is found to be inside must be.
#include "support/footprint.h"
#include "compiler/abi/kernel.h"
#include "tests/harness/harness.h"

#include <stdlib.h>

// Numbers have 8 bits, so that they often wrap.
enum { BITS = 8, MAX_STEPS = 80, PROGRAMS = 6000, BUFFER_BYTES = 100 };

struct sample {
    struct weft_footprint_program *program;
    uint16_t values[MAX_STEPS];
    unsigned value_count;
};

static unsigned below(unsigned limit)
{
    return (unsigned)lrand48() % limit;
}

static uint16_t add(struct sample *sample, struct weft_step step)
{
    sample->program->steps[sample->program->count] = step;
    return (uint16_t)sample->program->count++;
}

static uint16_t any_operand(struct sample *sample)
{
    static const int constants[] = {1, 2, 3, 4, 7, 8, 15, 20, -1, -4, 100};
    if (!below(3))
        return add(sample, (struct weft_step){WEFT_STEP_CONSTANT,
                                              .number = constants[below(COUNT_OF(constants))]});
    return sample->values[sample->value_count - 1 - below(1 + below(sample->value_count))];
}

static uint16_t extend(struct sample *sample, uint16_t value, bool is_signed)
{
    return add(sample, (struct weft_step){is_signed ? WEFT_STEP_AS_SIGNED : WEFT_STEP_AS_UNSIGNED,
                                          BITS, .left = value});
}

static void add_operation(struct sample *sample)
{
    uint16_t left = any_operand(sample), right = any_operand(sample);
    if (!below(3)) {
        add(sample, (struct weft_step){WEFT_STEP_ASSUME, BITS, left, right,
                                       below(WEFT_UNSIGNED_AT_MOST + 1), 0});
        return;
    }
    unsigned kind = WEFT_STEP_ADD + below(WEFT_STEP_MAXIMUM - WEFT_STEP_ADD + 1),
             is_signed = below(2);
    if (kind >= WEFT_STEP_SHIFT_RIGHT) {
        left = extend(sample, left, is_signed);
        right = extend(sample, right, is_signed);
    }
    sample->values[sample->value_count++] =
        add(sample, (struct weft_step){kind, BITS, left, right, 0, 0});
}

static void make_program(struct sample *sample)
{
    static const uint8_t inputs[] = {WEFT_STEP_ANY, WEFT_STEP_GROUP_ID, WEFT_STEP_LOCAL_ID,
                                     WEFT_STEP_GLOBAL_ID};
    sample->program->count = sample->value_count = 0;
    uint16_t one = add(sample, (struct weft_step){WEFT_STEP_CONSTANT, .number = 1});
    for (unsigned i = 0; i < COUNT_OF(inputs); i++)
        sample->values[sample->value_count++] =
            add(sample, (struct weft_step){inputs[i], .bits = BITS});
    for (unsigned count = 1 + below(10); count; count--)
        add_operation(sample);
    uint16_t offset = extend(sample, sample->values[sample->value_count - 1], below(2));
    add(sample, (struct weft_step){WEFT_STEP_BUFFER_ACCESS, WEFT_ACCESS_READ, offset, one, 0, 0});
}

static bool holds(enum weft_relation relation, int64_t left, int64_t right)
{
    bool is_signed = relation == WEFT_SIGNED_BELOW || relation == WEFT_SIGNED_AT_MOST;
    int gap = is_signed ? (int8_t)left - (int8_t)right : (uint8_t)left - (uint8_t)right;
    if (relation == WEFT_EQUAL || relation == WEFT_UNEQUAL)
        return !gap == (relation == WEFT_EQUAL);
    return gap < (relation == WEFT_SIGNED_AT_MOST || relation == WEFT_UNSIGNED_AT_MOST);
}

// Returns false where the kernel's operation has no value.
static bool calculate(enum weft_step_kind kind, int64_t left, int64_t right, int64_t *result)
{
    bool shifts = kind == WEFT_STEP_SHIFT_LEFT || kind == WEFT_STEP_SHIFT_RIGHT;
    if (shifts ? (uint8_t)right >= BITS
               : (kind == WEFT_STEP_QUOTIENT || kind == WEFT_STEP_REMAINDER) && !right)
        return false;
    int64_t divisor = right ? right : 1, count = right & (BITS - 1);
    const int64_t results[] = {[WEFT_STEP_AS_SIGNED] = (int8_t)left,
                               [WEFT_STEP_AS_UNSIGNED] = (uint8_t)left,
                               [WEFT_STEP_ADD] = left + right,
                               [WEFT_STEP_SUBTRACT] = left - right,
                               [WEFT_STEP_MULTIPLY] = left * right,
                               [WEFT_STEP_SHIFT_LEFT] = left * (1 << count),
                               [WEFT_STEP_AND] = left & right,
                               [WEFT_STEP_XOR] = below(2) ? left ^ right : left | right,
                               [WEFT_STEP_SHIFT_RIGHT] = left >> count,
                               [WEFT_STEP_QUOTIENT] = left / divisor,
                               [WEFT_STEP_REMAINDER] = left % divisor,
                               [WEFT_STEP_MINIMUM] = left < right ? left : right,
                               [WEFT_STEP_MAXIMUM] = left > right ? left : right};
    *result = kind <= WEFT_STEP_AS_UNSIGNED ? results[kind] : (int8_t)results[kind];
    return true;
}

// Returns whether the work-item reaches the access.
static bool run(const struct weft_footprint_program *program, const int64_t *inputs,
                int64_t *offset)
{
    int64_t values[MAX_STEPS] = {0};
    for (uint64_t i = 0; i + 1 < program->count; i++) {
        const struct weft_step *step = &program->steps[i];
        if (step->kind <= WEFT_STEP_ANY)
            values[i] = step->kind == WEFT_STEP_CONSTANT ? step->number : inputs[step->kind];
        else if (step->kind == WEFT_STEP_ASSUME
                     ? !holds(step->detail, values[step->left], values[step->right])
                     : !calculate(step->kind, values[step->left], values[step->right], &values[i]))
            return false;
    }
    *offset = values[program->count - 2];
    return true;
}

// Returns whether the access was proved inside, and is reached.
static bool check_program(const struct weft_footprint_program *program, void *workspace)
{
    struct weft_buffer_argument buffer = {.size = BUFFER_BYTES, .before = below(2) * 10UL};
    uint64_t local = 1 + below(8), size = 1 + below(24), start = below(3) ? 0 : below(256);
    struct weft_launch launch = {{size, 1, 1},
                                 {start, 0, 0},
                                 {local, 1, 1},
                                 {(size + local - 1) / local, 1, 1},
                                 .arguments = &buffer};
    struct weft_footprint footprint;
    struct footprint_query query = {&launch, .arguments = &footprint, .argument_count = 1};
    if (!footprint_evaluate(program, &query, workspace))
        return false;
    bool is_reached = false;
    for (uint64_t item = 0; item < size * 256; item += 1 + below(4)) {
        uint64_t id = item / 256;
        int64_t offset, inputs[] = {[WEFT_STEP_GROUP_ID] = (int64_t)(id / local),
                                    [WEFT_STEP_LOCAL_ID] = (int64_t)(id % local),
                                    [WEFT_STEP_GLOBAL_ID] = (int64_t)(id + start),
                                    [WEFT_STEP_ANY] = (int8_t)item};
        if (!run(program, inputs, &offset))
            continue;
        is_reached = true;
        if (offset < footprint.read.first || offset >= footprint.read.end ||
            offset < -(int64_t)buffer.before || offset >= BUFFER_BYTES)
            harness_abandon("offset %ld is outside the footprint [%ld, %ld) of %lu steps", offset,
                            footprint.read.first, footprint.read.end, program->count);
    }
    return is_reached;
}

TEST(footprints_are_never_too_small)
{
    struct sample sample = {
        .program = malloc(sizeof *sample.program + MAX_STEPS * sizeof(struct weft_step))};
    sample.program->count = MAX_STEPS;
    void *workspace = malloc(footprint_workspace_size(sample.program));
    unsigned proved = 0;
    srand48(1);
    for (unsigned i = 0; i < PROGRAMS; i++) {
        make_program(&sample);
        proved += check_program(sample.program, workspace);
    }
    CHECK_THAT(proved > PROGRAMS / 5, "only %u programs were proved inside", proved);
    free(workspace);
    free(sample.program);
}
