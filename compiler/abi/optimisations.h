// The transformations that the compiler may leave out. A kernel gives the same result without any
// of them, which tests check through WEFT_SKIP and `weftc --skip`.
#pragma once

#include <stdint.h>
#include <string.h>

#define WEFT_OPTIMISATIONS(X)                                                                      \
    X(MERGE_GROUPS, "merge-groups")                                                                \
    X(WIDE_INDICES, "wide-indices")                                                                \
    X(GRID_STRIDE, "grid-stride")                                                                  \
    X(ADDRESS_SPACES, "address-spaces")                                                            \
    X(MERGE_CHECKS, "merge-checks")                                                                \
    X(VERSION_LOOPS, "version-loops")                                                              \
    X(SMALL_ARRAYS, "small-arrays")                                                                \
    X(VARIABLE_INDICES, "variable-indices")                                                        \
    X(RECURRENCES, "recurrences")                                                                  \
    X(WHOLE_VECTORS, "whole-vectors")                                                              \
    X(COARSEN_GROUPS, "coarsen-groups")                                                            \
    X(STRUCT_OF_ARRAYS, "struct-of-arrays")                                                        \
    X(EXTRA_BARRIERS, "extra-barriers")                                                            \
    X(INTERLEAVE, "interleave")                                                                    \
    X(SPLIT_INDUCTIONS, "split-inductions")                                                        \
    X(GUARD_BOUNDS, "guard-bounds")                                                                \
    X(INNER_LOOPS, "inner-loops")                                                                  \
    X(ZIP_BRANCHES, "zip-branches")                                                                \
    X(UNROLL_AND_JAM, "unroll-and-jam")                                                            \
    X(SPECULATION, "speculation")                                                                  \
    X(ACCESS_GROUPS, "access-groups")                                                              \
    X(ROW_BUFFERS, "row-buffers")                                                                  \
    X(TRANSPOSED_ACCESSES, "transposed-accesses")                                                  \
    X(SMALL_TABLES, "small-tables")                                                                \
    X(BLEND_PRIVATE, "blend-private")                                                              \
    X(PREFETCH, "prefetch")                                                                        \
    X(READ_AHEAD, "read-ahead")                                                                    \
    X(STREAMING_STORES, "streaming-stores")                                                        \
    X(COMBINE_ATOMICS, "combine-atomics")                                                          \
    X(LOCAL_ATOMICS, "local-atomics")                                                              \
    X(PRIVATISE_ATOMICS, "privatise-atomics")                                                      \
    X(TEST_FIRST, "test-first")                                                                    \
    X(GATHER_BASES, "gather-bases")                                                                \
    X(WIDEN_MASKS, "widen-masks")

#define WEFT_OPTIMISATION_CONSTANT(constant, name) WEFT_OPT_##constant,
#define WEFT_OPTIMISATION_NAME(constant, name) name,

enum weft_optimisation { WEFT_OPTIMISATIONS(WEFT_OPTIMISATION_CONSTANT) WEFT_OPT_COUNT };
_Static_assert(WEFT_OPT_COUNT <= 64, "a set of optimisations is a uint64_t");

static inline const char *weft_optimisation_name(enum weft_optimisation optimisation)
{
    static const char *const names[] = {WEFT_OPTIMISATIONS(WEFT_OPTIMISATION_NAME)};
    return names[optimisation];
}

// Adds a list such as "prefetch,recurrences" to `set`, where "all" stands for every one. Returns
// NULL, or where the first unknown name starts.
static inline const char *weft_optimisations_parse(const char *list, uint64_t *set)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        uint64_t named = 0;
        for (unsigned i = 0; i < WEFT_OPT_COUNT; i++) {
            const char *name = weft_optimisation_name(i);
            if ((length == strlen(name) && !strncmp(list, name, length)) ||
                (length == strlen("all") && !strncmp(list, "all", length)))
                named |= UINT64_C(1) << i;
        }
        if (!named)
            return list;
        *set |= named;
    }
    return NULL;
}
