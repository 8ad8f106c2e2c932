// Compares what the device holds with what the case expects.
#include "bench/measure/runner.h"

#include <stdio.h>
#include <stdlib.h>

static const size_t element_sizes[] = {
    [COMPARE_EXACTLY] = 4, [COMPARE_BYTES] = 1, [COMPARE_FLOATS] = 4, [COMPARE_DOUBLES] = 8};

static double element(const struct array *array, const void *data, size_t index)
{
    switch (array->comparison) {
    case COMPARE_EXACTLY:
        return ((const uint32_t *)data)[index];
    case COMPARE_BYTES:
        return ((const uint8_t *)data)[index];
    case COMPARE_FLOATS:
        return ((const float *)data)[index];
    default:
        return ((const double *)data)[index];
    }
}

static bool array_is_right(const struct job *job, const struct array *array, const void *found)
{
    size_t count = array->size / element_sizes[array->comparison];
    size_t compared = 0, wrong = 0, first_wrong = 0;
    for (size_t i = 0; i < count; i++) {
        double expected = element(array, array->expected, i);
        if (isnan(expected))
            continue;
        double slack =
            array->comparison == COMPARE_BYTES ? 1 : array->tolerance * (1 + fabs(expected));
        bool close = fabs(element(array, found, i) - expected) <= slack;
        compared++;
        if (!close && !wrong++)
            first_wrong = i;
    }
    if (compared && wrong <= job->outliers * compared)
        return true;
    fprintf(stderr,
            "%s: %zu of %zu elements of array %td are wrong; element %zu is %.9g, not %.9g\n",
            job->definition->name, wrong, compared, array - job->arrays, first_wrong,
            element(array, found, first_wrong), element(array, array->expected, first_wrong));
    return false;
}

bool results_are_right(const struct device *device, const struct job *job)
{
    bool right = true;
    for (int i = 0; i < job->array_count; i++) {
        const struct array *array = &job->arrays[i];
        if (!array->expected)
            continue;
        void *found = malloc(array->size);
        device_read(device, array, found);
        right &= array_is_right(job, array, found);
        free(found);
    }
    return right;
}
