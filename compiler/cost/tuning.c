#include "compiler/cost/tuning.h"

#include "compiler/target/target.h"

#define EVERY_CLASS                                                                                \
    .scalar_integer = {0.28, 1}, .scalar_floating = {0.5, 4}, .scalar_multiply = {0.7, 3},         \
    .vector_multiply = {1, 10}, .vector_resize = {1, 3}, .scalar_shuffle = {1, 1},                 \
    .vector_shuffle = {1, 3}, .broadcast = {0.5, 2}, .scalar_half_conversion = {2, 7},             \
    .vector_half_conversion = {1, 7}, .half_operation = {2.5, 18}, .scalar_saturation = {2, 8},    \
    .vector_saturation = {1.5, 8}, .constant_division = {3, 10}, .sub_group_primitive = {3, 10},   \
    .reciprocal_root = {3.5, 20}, .stream_growth = 0.5, .other_operation = {1, 1},                 \
    .float_division = {0.7, 18}, .double_division = {2, 18}, .scalar_division = {10, 30},          \
    .vector_division = {1.5, 30}, .long_constant_division = {2, 10},                               \
    .element_selection = {0.9, 10}, .least_float_division = 3.5, .element_through_stack = 0.5,     \
    .blend = 0.5, .scalar_load = {0.5, 5}, .scalar_store = {1, 5}, .vector_load = {0.6, 8},        \
    .vector_store = {1, 8}, .buffer_access = 2, .buffer_scatter = 2.5, .unused_line = 16,          \
    .short_run = 3, .load_mask = 0.7, .store_mask = 2, .scalar_mask = 0.5, .stride_test = 3,       \
    .lane_extraction = 2, .row_buffer_step = 2, .table_test = 2, .table_vector = 1.2,              \
    .word_gather_setup = 2, .lane_bytes_each_cycle = 32, .gather = {0.9, 26},                      \
    .scatter = {1.6, 26}, .word_gather = {0.9, 30}, .piecewise = {1.5, 20},                        \
    .whole_piecewise = {1.5, 15}, .transposed_load = {1.4, 20}, .transposed_store = {2.4, 20},     \
    .table_lookup = {1, 10}, .call = 40, .vector_call = 120, .local_atomic = 2,                    \
    .private_atomic = 4, .locked_atomic = 20, .lane_overhead = 1, .atomic_combining = 2,           \
    .uniform_branch = 0.5, .patterned_branch = 1, .mispredicted_branch = 4, .mask_branch = 2,      \
    .rare_odds = 0.01, .rare_branch = 0.3, .scalar_check = 0.6, .vector_check = 1.5,               \
    .stray_read_size = 12, .guard_odds = 0.9, .lane_spread = 0.4, .unknown_trips = 24,             \
    .counting_spread = 0.12, .search_spread = 0.7, .retry_spread = 0.2, .widened_loop_bits = 96,   \
    .spill = 3, .invariant_spill_share = 0.5, .temporary_registers = 3, .mask_registers = 7,       \
    .masks_each_loop = 3, .mask_spill = 2, .look_ahead = 90, .unhidden_issue = 0.2,                \
    .tile_overhead = 1, .speculation_test = 1.5, .combined_atomic_size = 2, .atomic_size = 80,     \
    .lane_access_size = 3, .shuffle_size = 3, .irregular_address_size = 8, .tile_budget = 1400,    \
    .two_versions_budget = 600, .typical_side = 512, .typical_group_row = 32,                      \
    .typical_group_rows = 2, .doubling_penalty = 1.06, .unavoidable_cycles = 0.15,                 \
    .other_dimension_penalty = 1.25, .masked_tolerance = 1.02, .cold_masked_tolerance = 1.3,       \
    .split_gain = 1.15, .long_region_cycles = 8, .sure_of_scalar = 2

// Fitted on Zen 3. CPUs issue more vector instructions in a cycle up to 256 bits than at 512.
static const struct tuning short_vectors = {
    EVERY_CLASS,      .vector_integer = {0.3, 1}, .vector_floating = {0.4, 4},
    .run_bytes = 256, .followed_rows = 24,        .passing_spill = 0.1,
};

static const struct tuning long_vectors = {
    EVERY_CLASS,      .vector_integer = {0.45, 1}, .vector_floating = {0.5, 4},
    .run_bytes = 512, .followed_rows = 16,         .passing_spill = 3,
};

const struct tuning *tuning_get(void)
{
    return target_get()->vector_bits <= 256 ? &short_vectors : &long_vectors;
}
