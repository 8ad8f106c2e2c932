// Failed ranges, against a model that knows each byte.
#include "memory/ranges.h"

#include "tests/harness/harness.h"

#include <stdlib.h>
#include <time.h>

enum { BYTES = 600, FAILURES = 7, STEPS = 300, RUNS = 48 };

static unsigned short random_state[3];
static unsigned refused_percent;
static bool was_refused;

static size_t below(size_t limit)
{
    return (size_t)nrand48(random_state) % limit;
}

// The linker sends every malloc() of this program to the second of these.
void *real_malloc(size_t size) __asm__("__real_malloc");
void *refusing_malloc(size_t size) __asm__("__wrap_malloc");

void *refusing_malloc(size_t size)
{
    if (!refused_percent || below(100) >= refused_percent)
        return real_malloc(size);
    was_refused = true;
    return NULL;
}

static struct failure *new_failure(void)
{
    return failure_create(FAILURE_FAULT, "test", FAILURE_NO_SITE, "a failure");
}

// The failure is kept alive by the test's own reference.
static struct failure *find(struct allocation *allocation, struct span span)
{
    struct failure *failure = ranges_find(allocation, &span);
    failure_release(failure);
    return failure;
}

struct byte {
    struct failure *failure;
    uint64_t stamp;
};

struct model {
    struct allocation allocation;
    char memory[BYTES];
    struct byte bytes[BYTES];
};

static struct failure *find_byte(struct model *model, size_t offset)
{
    return find(&model->allocation, span_linear(model->memory + offset, 1));
}

// Empty, short, long or whole, or a box whose rows and slices may touch.
static struct span random_span(struct model *model)
{
    if (!below(60))
        return span_linear(model->memory, BYTES);
    struct span span = span_linear(NULL, below(below(12) ? 9 : BYTES));
    if (!below(3)) {
        span = (struct span){.size = {below(6), below(7), 1 + below(4)}};
        span.row_pitch = span.size[0] + below(2) * below(9);
        span.slice_pitch = span.row_pitch * span.size[1] + below(2) * below(30);
    }
    span.address = model->memory + below(BYTES + 1 - span.slice_pitch * span.size[2]);
    return span;
}

static size_t size_of(const struct span *span)
{
    return span->size[0] * span_row_count(span);
}

static size_t offset_of(const struct model *model, const struct span *span, size_t index)
{
    return span_row(span, index / span->size[0]) + index % span->size[0] - model->memory;
}

static void fail(struct model *model, struct span span, struct failure *failure)
{
    ranges_fail(&model->allocation, &span, failure);
    if (was_refused) {
        span = span_linear(model->memory, BYTES);
        failure = find_byte(model, 0); // an earlier failure of the whole may stand
        CHECK(failure);
    }
    for (size_t i = 0; i < size_of(&span); i++)
        model->bytes[offset_of(model, &span, i)] = (struct byte){failure, ranges_stamp()};
}

static void heal(struct model *model, struct span span, uint64_t stamp)
{
    ranges_heal(&model->allocation, &span, stamp);
    for (size_t i = 0; i < size_of(&span); i++) {
        size_t offset = offset_of(model, &span, i);
        bool may_stay = was_refused && size_of(&span) < BYTES;
        if (model->bytes[offset].stamp <= stamp && !(may_stay && find_byte(model, offset)))
            model->bytes[offset].failure = NULL;
    }
}

static bool agrees(struct model *model)
{
    bool any = false, same = true;
    for (size_t i = 0; same && i < BYTES; i++) {
        any |= model->bytes[i].failure != NULL;
        same = CHECK_THAT(find_byte(model, i) == model->bytes[i].failure, "byte %zu differs", i);
    }
    for (int query = 0; same && query < 20; query++) {
        struct span span = random_span(model);
        const struct failure *first = NULL;
        for (size_t i = 0; !first && i < size_of(&span); i++)
            first = model->bytes[offset_of(model, &span, i)].failure;
        same = CHECK(find(&model->allocation, span) == first);
    }
    return same && CHECK_EQUAL(ranges_any(&model->allocation), any);
}

static bool run_agrees(unsigned short seed, unsigned percent_to_refuse)
{
    struct model model = {.allocation = {.address = model.memory, .size = BYTES}};
    struct failure *failures[FAILURES];
    for (int i = 0; i < FAILURES; i++)
        failures[i] = new_failure();
    random_state[0] = random_state[1] = random_state[2] = seed;
    bool same = true;
    for (int step = 0; same && step < STEPS; step++) {
        uint64_t age = below(2) * below(1 + step / 4);
        was_refused = false;
        refused_percent = percent_to_refuse;
        if (below(5) <= seed % 4)
            fail(&model, random_span(&model), failures[below(FAILURES)]);
        else
            heal(&model, random_span(&model), age < ranges_stamp() ? ranges_stamp() - age : 0);
        refused_percent = 0;
        same = CHECK_THAT(agrees(&model), "seed %u, step %d", seed, step);
    }
    ranges_clear(&model.allocation);
    for (int i = 0; i < FAILURES; i++) {
        same &= CHECK_EQUAL(failures[i]->counted.references, 1);
        failure_release(failures[i]);
    }
    return same;
}

TEST(random_changes_agree_with_the_model)
{
    for (unsigned short seed = 0; seed < RUNS && run_agrees(seed, 0);)
        seed++;
}

TEST(refused_memory_never_hides_a_failed_byte)
{
    static const unsigned percents[] = {1, 20, 90};
    for (unsigned short seed = 0; seed < RUNS && run_agrees(seed, percents[seed % 3]);)
        seed++;
}

// Growth. Each record has 8 bytes, and record i * step % count is the i-th to be visited.

static double seconds_for(size_t count, size_t step)
{
    char *memory = malloc(8 * count);
    struct allocation allocation = {.address = memory, .size = 8 * count};
    struct span all = span_linear(memory, 8 * count), joined = {memory, {8, count, 1}, 8, 0};
    struct span last_bytes = {memory + 7, {1, count, 1}, 8, 0};
    struct failure *failure = new_failure();
    uint64_t before = ranges_stamp();
    clock_t began = clock();
    for (size_t i = 0; i < count; i++)
        ranges_fail(&allocation, &joined, failure);
    ranges_heal(&allocation, &all, ranges_stamp());
    // Few ranges, against many rows.
    ranges_fail(&allocation, &(struct span){memory, {1, 2, 1}, 8 * count - 8, 0}, failure);
    size_t right = 0;
    for (size_t i = 0; i < count; i++) {
        ranges_heal(&allocation, &last_bytes, ranges_stamp());
        right += !find(&allocation, last_bytes);
    }
    // Many ranges, which are too new for a late command to heal.
    for (size_t i = 0; i < count; i++) {
        struct span record = span_linear(memory + i * step % count * 8, 6);
        ranges_fail(&allocation, &record, failure);
        ranges_heal(&allocation, &all, before);
        right += find(&allocation, record) == failure;
    }
    for (size_t i = 0; i < count; i++) {
        struct span middle = span_linear(memory + i * step % count * 8 + 2, 2);
        ranges_heal(&allocation, &middle, ranges_stamp());
        right += !find(&allocation, middle);
    }
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    CHECK_EQUAL(right, 3 * count);
    ranges_clear(&allocation);
    failure_release(failure);
    free(memory);
    return seconds;
}

// 64 times the work takes about 120 times as long, and would take 4,096 times if it were quadratic.
TEST(time_grows_gently_in_any_order)
{
    enum { FEW = 1 << 8, MANY = 1 << 14 };
    static const size_t steps[] = {1, MANY - 1, 40503}; // rising, falling and scattered
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        double few = seconds_for(FEW, steps[i]), many = seconds_for(MANY, steps[i]);
        CHECK_THAT(many < 1000 * few, "step %zu: %.4f s grows to %.4f s", steps[i], few, many);
    }
}
