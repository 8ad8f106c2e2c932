// Every fitted number of the cost model, for each class of CPU.
#pragma once

struct instruction_cost {
    double issue, latency;
};

struct tuning {
    // Arithmetic, for one register. Costs are {issue, latency} in cycles.
    struct instruction_cost scalar_integer;
    struct instruction_cost scalar_floating;
    struct instruction_cost scalar_multiply;
    struct instruction_cost vector_integer;
    struct instruction_cost vector_floating;
    struct instruction_cost vector_multiply; // twice that at 64 bits
    struct instruction_cost vector_resize;
    struct instruction_cost scalar_shuffle;
    struct instruction_cost vector_shuffle;
    struct instruction_cost broadcast;
    struct instruction_cost scalar_half_conversion;
    struct instruction_cost vector_half_conversion;
    struct instruction_cost half_operation;
    struct instruction_cost scalar_saturation;
    struct instruction_cost vector_saturation;
    struct instruction_cost constant_division;
    struct instruction_cost reciprocal_root;
    struct instruction_cost sub_group_primitive;
    struct instruction_cost other_operation;

    // The same for each element.
    struct instruction_cost float_division;
    struct instruction_cost double_division;
    struct instruction_cost scalar_division;
    struct instruction_cost vector_division;
    struct instruction_cost long_constant_division;
    struct instruction_cost element_selection;
    double least_float_division;
    double element_through_stack;
    double blend;

    // Loads and stores, for one register.
    struct instruction_cost scalar_load;
    struct instruction_cost scalar_store;
    struct instruction_cost vector_load;
    struct instruction_cost vector_store;
    double buffer_access; // which usually comes from a farther cache than the arena does
    double
        buffer_scatter; // how many times dearer than in the arena, since each lane's line must come
    double unused_line; // for each part of a line that a jumping loop leaves unused
    double short_run;   // for each part of `run_bytes` that a visit to a page leaves unused
    double run_bytes;   // that repay a visit to another page
    double followed_rows; // that caches and prefetchers keep up with
    double stream_growth; // the power by which further arrays that lanes walk make each dearer
    double load_mask;     // without mask registers
    double store_mask;
    double scalar_mask;
    double stride_test;
    double lane_extraction; // where all lanes have one address
    double row_buffer_step;
    double table_test;
    double table_vector;
    double word_gather_setup;
    double lane_bytes_each_cycle;

    // The same for each lane.
    struct instruction_cost gather;
    struct instruction_cost scatter;
    struct instruction_cost word_gather;
    struct instruction_cost piecewise;
    struct instruction_cost whole_piecewise;
    struct instruction_cost transposed_load;
    struct instruction_cost transposed_store;
    struct instruction_cost table_lookup; // for each component

    // What runs for one work-item at a time.
    double call;
    double vector_call;
    double local_atomic;
    double private_atomic;
    double locked_atomic;
    double lane_overhead;
    double atomic_combining;

    // Branches.
    double uniform_branch;
    double patterned_branch;
    double mispredicted_branch; // on average, for a branch on data
    double mask_branch;
    double rare_odds, rare_branch;     // a branch that is taken less often is always predicted
    double scalar_check, vector_check; // of bounds
    double guard_odds;                 // that a work-item passes a test of its id
    double lane_spread; // how much likelier each doubling of the lanes makes both sides

    // Loops. A spread is the share of trips that each doubling of the lanes adds.
    double unknown_trips;
    double counting_spread;
    double search_spread;
    double retry_spread;
    double widened_loop_bits; // that each work-item takes of a vector, where LLVM widens a loop

    // Registers and overlap.
    double spill;
    double passing_spill;         // for a result that is used soon
    double invariant_spill_share; // an invariant spills with no store
    double temporary_registers;
    double mask_registers;
    double masks_each_loop; // for lanes that go on, lanes that leave, and the test
    double mask_spill;
    double look_ahead;     // instructions
    double unhidden_issue; // the share of issue time that waiting never hides
    double tile_overhead;
    double speculation_test;

    // Code size, in instructions.
    unsigned combined_atomic_size;
    unsigned atomic_size;
    unsigned stray_read_size;
    unsigned lane_access_size;
    unsigned shuffle_size; // they take the code generator far longer than others do
    unsigned irregular_address_size;
    unsigned tile_budget;         // past which a tile gets no more parts
    unsigned two_versions_budget; // past which one masked version may serve for all tiles

    // Choosing a tile.
    unsigned typical_side; // of a range with several dimensions
    unsigned typical_group_row;
    unsigned typical_group_rows;
    double doubling_penalty;   // what each doubling of a tile has to gain
    double unavoidable_cycles; // for each work-item, which keep trivial regions small
    double other_dimension_penalty;
    double masked_tolerance;      // what masks may cost for one version to serve
    double cold_masked_tolerance; // the same in the first tier, with mask registers
    double split_gain;         // that repays splitting short vectors, which are slower to compile
    double long_region_cycles; // for each work-item, past which other widths get a trial
    double sure_of_scalar;     // how much faster scalar code must look for lanes to get no trial
};

const struct tuning *tuning_get(void);
