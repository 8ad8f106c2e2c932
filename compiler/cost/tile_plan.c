#include "compiler/cost/tile_plan.h"

#include "compiler/analysis/uniformity.h"
#include "compiler/analysis/waiting.h"
#include "compiler/cost/region_cost.h"
#include "compiler/cost/tuning.h"
#include "compiler/kernel/sub_groups.h"
#include "compiler/target/target.h"

#include <math.h>

enum {
    MAX_PARTS = 16,
    PRIVATE_BUDGET = 512 * 1024,    // bytes of private arrays in a tile
    LARGE_PRIVATE_BUDGET = 1 << 24, // the same for one vector, and for a forced width
    UNKNOWN_EXTENT = 1 << 20,
    LEAST_NARROWED_LANES = 4,
};

struct planner {
    const struct kernel *kernel;
    const struct cfg *cfg;
    enum shape_scope scope;
    unsigned lanes;       // that fill a register
    double vector_cycles; // of one vector, as the remainder runs
    unsigned ranges[3];   // the global size, or a guess
    unsigned extents[3];
    bool may_wait;    // for another work-item, which must then not be in the same tile
    bool is_exact[3]; // the extent is the very number of work-items in a row
};

static bool is_used(const struct planner *planner, unsigned dimension)
{
    return LLVMGetFirstUse(LLVMGetParam(planner->cfg->function, PARAMETER_POSITION + dimension));
}

static unsigned guess_range(const struct planner *planner, unsigned dimension)
{
    const struct weft_variant *variant = planner->kernel->variant;
    unsigned hint = variant->extent_hint[dimension];
    // The hint for a lone short row allows for its being shared out among threads.
    bool is_short_row =
        hint && hint < 64 && variant->global_size[1] == 1 && variant->global_size[2] == 1;
    if (variant->global_size[0] && !is_short_row)
        return variant->global_size[dimension];
    if (!hint)
        return !dimension || is_used(planner, dimension) ? tuning_get()->typical_side : 1;
    if (hint < 64)
        return hint;
    return variant->extent_hint[0] * variant->extent_hint[1] * variant->extent_hint[2] > hint
               ? tuning_get()->typical_side
               : UNKNOWN_EXTENT;
}

static void find_extents(struct planner *planner, const unsigned *limits)
{
    for (unsigned d = 0; d < 3; d++) {
        unsigned extent = planner->ranges[d] = guess_range(planner, d);
        unsigned local_size = planner->kernel->variant->local_size[d],
                 typical = d ? tuning_get()->typical_group_rows : tuning_get()->typical_group_row;
        planner->is_exact[d] = local_size && !planner->kernel->facts.merged[d];
        if (planner->is_exact[d])
            extent = local_size;
        else if (!planner->kernel->facts.merged[d] && extent > typical)
            extent = typical;
        planner->extents[d] = limits[d] && limits[d] < extent ? limits[d] : extent;
        if (planner->ranges[d] < local_size)
            planner->ranges[d] = local_size;
    }
}

// A linearised kernel has one row, whose length is seldom a multiple of the tile's.
static void linearise_extents(struct planner *planner)
{
    for (unsigned d = 1; d < 3; d++) {
        planner->extents[0] *= planner->extents[d];
        planner->ranges[0] = planner->extents[0];
        planner->extents[d] = 1;
    }
    planner->is_exact[0] = false;
}

static struct tile make_tile(const struct planner *planner, unsigned dimension, unsigned lanes)
{
    unsigned first = dimension == 0, second = dimension == 2 ? 1 : 2;
    bool prefers_second = planner->extents[first] == 1 && planner->extents[second] > 1;
    return (struct tile){{lanes, 1, 1}, dimension, prefers_second ? second : first};
}

static const struct shapes *analyse(const struct planner *planner, struct tile tile)
{
    return uniformity_analyse(planner->kernel, planner->cfg, tile, planner->scope);
}

static unsigned checks_along(const struct shapes *shapes, enum axis axis)
{
    unsigned count = 0;
    LIST_EACH (const struct speculation *, speculation, shapes->speculations) {
        bool moves = false;
        for (unsigned i = 0; i < ir_operand_count(speculation->instruction); i++)
            moves |=
                shapes_of(shapes, LLVMGetOperand(speculation->instruction, i))->stride[axis] != 0;
        count += moves;
    }
    return count;
}

// The share of the work-items along one side of the tile that are in full tiles. Checks are taken
// to fail at the edges of the range.
static double covered_share(const struct planner *planner, const struct shapes *shapes,
                            enum axis axis)
{
    const struct tile *tile = &shapes->tile;
    unsigned dimension = axis == AXIS_ROW ? tile->row_dimension : tile->lane_dimension;
    unsigned extent = planner->extents[dimension], step = tile->extent[axis];
    unsigned length = axis == AXIS_ROW ? step : step * tile->extent[AXIS_COLUMN];
    bool is_known = planner->is_exact[dimension] || planner->kernel->variant->global_size[0];
    double left_over =
        is_known ? extent % length : fmin(extent, length) / 2 * (length > step || axis == AXIS_ROW);
    unsigned checks = checks_along(shapes, axis);
    double at_edges = checks > 1 ? step + length : checks * length / 2.0;
    return fmax(0, 1 - left_over / extent - at_edges / planner->ranges[dimension]);
}

static double cycles_of(const struct planner *planner, const struct shapes *shapes)
{
    double cycles = region_cost_of_tile(shapes);
    if (tile_parts(&shapes->tile) > 1) {
        double share = covered_share(planner, shapes, AXIS_LANE);
        if (shapes->tile.extent[AXIS_ROW] > 1)
            share *= covered_share(planner, shapes, AXIS_ROW);
        cycles = share * cycles + (1 - share) * planner->vector_cycles;
    }
    // Lanes beyond the end of a row cost as much as the others.
    double extent = planner->extents[shapes->tile.lane_dimension],
           lanes = shapes->tile.extent[AXIS_LANE];
    return cycles * ceil(extent / lanes) * lanes / extent + tuning_get()->unavoidable_cycles;
}

static bool fits_axis(const struct planner *planner, unsigned dimension, unsigned length)
{
    return planner->extents[dimension] >= length;
}

static bool fits(const struct planner *planner, struct tile tile)
{
    unsigned slots = tile.extent[AXIS_LANE] * tile_parts(&tile);
    bool has_columns = tile.extent[AXIS_COLUMN] > 1, has_rows = tile.extent[AXIS_ROW] > 1;
    return !planner->may_wait && kernel_may(planner->kernel, WEFT_OPT_UNROLL_AND_JAM) &&
           tile_parts(&tile) <= MAX_PARTS && slots <= KERNEL_MAX_SLOTS &&
           planner->kernel->scratch_bytes * slots <= PRIVATE_BUDGET &&
           (!has_columns || fits_axis(planner, tile.lane_dimension,
                                      tile.extent[AXIS_LANE] * tile.extent[AXIS_COLUMN])) &&
           (!has_rows || (is_used(planner, tile.row_dimension) &&
                          fits_axis(planner, tile.row_dimension, tile.extent[AXIS_ROW])));
}

// More parts mean more code, which a first variant has to wait for, and longer remainders.
static double growth_penalty(const struct planner *planner, const struct shapes *shapes)
{
    unsigned parts = tile_parts(&shapes->tile);
    double added =
        kernel_is_hot(planner->kernel) ? 0 : region_cost_code_size(shapes) * (1 - 1.0 / parts);
    return pow(tuning_get()->doubling_penalty, log2(parts)) *
           (1 + added / tuning_get()->tile_budget / 2);
}

// Doubles the columns or the rows for as long as that helps, and looks one step past a plateau.
static void grow(const struct planner *planner, const struct shapes **best, double *best_cycles)
{
    const struct shapes *current = *best;
    unsigned budget = tuning_get()->tile_budget * (kernel_is_hot(planner->kernel) ? 2 : 1);
    for (unsigned misses = 0; misses < 2;) {
        const struct shapes *next = NULL;
        double next_cycles = INFINITY;
        for (unsigned axis = AXIS_COLUMN; axis < AXIS_COUNT; axis++) {
            struct tile tile = current->tile;
            tile.extent[axis] *= 2;
            if (!fits(planner, tile) || 2 * region_cost_code_size(current) > budget)
                continue;
            const struct shapes *shapes = analyse(planner, tile);
            if (tile.extent[AXIS_LANE] == 1 && shapes->has_divergence)
                continue;
            double cycles = cycles_of(planner, shapes) * growth_penalty(planner, shapes);
            if (cycles < next_cycles) {
                next = shapes;
                next_cycles = cycles;
            }
        }
        if (!next)
            return;
        current = next;
        misses++;
        if (next_cycles < *best_cycles) {
            *best = next;
            *best_cycles = next_cycles;
            misses = 0;
        }
    }
}

static struct tile_plan scalar_plan(const struct planner *planner, const char *reason,
                                    double cycles)
{
    return (struct tile_plan){make_tile(planner, 0, 1), NULL, NULL, true, cycles, reason, 0};
}

static bool divides(const struct planner *planner, unsigned dimension, unsigned length)
{
    bool may_be_short = !dimension && planner->kernel->coarsening > 1;
    return length == 1 || (planner->is_exact[dimension] && !may_be_short &&
                           planner->kernel->variant->local_size[dimension] % length == 0);
}

static struct tile_plan complete(const struct planner *planner, const struct shapes *full,
                                 double cycles)
{
    struct tile tile = full->tile, vector = full->tile;
    unsigned width = tile.extent[AXIS_LANE] * tile.extent[AXIS_COLUMN];
    struct tile_plan plan = {
        .tile = tile, .full = full, .cycles = cycles / growth_penalty(planner, full)};
    plan.has_remainder = full->speculations.count ||
                         !divides(planner, tile.lane_dimension, width) ||
                         !divides(planner, tile.row_dimension, tile.extent[AXIS_ROW]);
    if (!plan.has_remainder || tile.extent[AXIS_LANE] == 1)
        return plan;
    vector.extent[AXIS_COLUMN] = vector.extent[AXIS_ROW] = 1;
    plan.masked = uniformity_analyse(planner->kernel, planner->cfg, vector, SHAPE_TILE);
    double tolerance = kernel_is_hot(planner->kernel) || !target_get()->has_mask_registers
                           ? tuning_get()->masked_tolerance
                           : tuning_get()->cold_masked_tolerance;
    bool never_fills = planner->is_exact[tile.lane_dimension] &&
                       planner->kernel->variant->local_size[tile.lane_dimension] < width;
    if (never_fills || (tile_parts(&tile) == 1 &&
                        region_cost_code_size(full) > tuning_get()->two_versions_budget &&
                        region_cost_of_tile(plan.masked) < tolerance * region_cost_of_tile(full))) {
        plan.tile = vector;
        plan.full = NULL;
    }
    return plan;
}

static unsigned native_lanes(void)
{
    return target_get()->vector_bits / 32;
}

// The columns that make up a forced width.
static unsigned forced_columns(const struct planner *planner, unsigned width, unsigned lanes)
{
    if (width <= lanes || planner->may_wait ||
        !kernel_may(planner->kernel, WEFT_OPT_UNROLL_AND_JAM))
        return 1;
    return width / lanes < MAX_PARTS ? width / lanes : MAX_PARTS;
}

static struct tile_plan forced_plan(const struct planner *planner, unsigned width)
{
    unsigned lanes = width < native_lanes() ? width : native_lanes();
    struct tile tile = make_tile(planner, 0, lanes);
    tile.extent[AXIS_COLUMN] = forced_columns(planner, width, lanes);
    return complete(planner, analyse(planner, tile), 0);
}

// How many of the function's commonest short vectors fill a register. Vectors of three never get
// more than one: LLVM's code generator can loop for ever when it has to split such a length.
static unsigned whole_lanes(const struct cfg *cfg)
{
    unsigned votes[5] = {0}, best = 0, most = 4;
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        EACH_INSTRUCTION (instruction, block->block) {
            LLVMTypeRef type = LLVMTypeOf(instruction);
            if (!ir_is_vector(type) || ir_element_type(type) == ir.i1)
                continue;
            unsigned shift = 0;
            while ((2U << shift) <= native_lanes() &&
                   (ir_bits(type) << (shift + 1)) <= target_get()->vector_bits)
                shift++;
            votes[shift] += block->loop ? 8 : 1;
            best = votes[shift] > votes[best] ? shift : best;
            most = ir_component_count(type) == 3 && shift < most ? shift : most;
        }
    return votes[best] ? 1U << (best < most ? best : most) : native_lanes();
}

// The best single vector: along any dimension that has work-items, and as wide as they allow.
static const struct shapes *choose_lanes(const struct planner *planner, double *best_cycles)
{
    const struct shapes *best = NULL;
    for (unsigned dimension = 0; dimension < 3; dimension++) {
        unsigned lanes = planner->lanes, extent = planner->extents[dimension];
        while (lanes > 2 && lanes >= 2 * extent)
            lanes /= 2;
        if (extent == 1 || (dimension && !is_used(planner, dimension)))
            continue;
        const struct shapes *shapes = analyse(planner, make_tile(planner, dimension, lanes));
        double cycles =
            cycles_of(planner, shapes) * (dimension ? tuning_get()->other_dimension_penalty : 1);
        if (cycles < *best_cycles) {
            best = shapes;
            *best_cycles = cycles;
        }
    }
    return best;
}

// In a short row most tiles touch an edge, and then masks beat checks.
static const struct shapes *choose_parts(struct planner *planner, const struct shapes *vector,
                                         double *cycles)
{
    const struct shapes *best = vector;
    struct planner unchecked = *planner;
    unchecked.scope = SHAPE_TILE;
    const struct shapes *masked =
        vector->speculations.count ? analyse(&unchecked, vector->tile) : vector;
    planner->vector_cycles = unchecked.vector_cycles = region_cost_of_tile(masked);
    grow(planner, &best, cycles);
    if (masked == vector ||
        planner->ranges[vector->tile.lane_dimension] >= tuning_get()->typical_side)
        return best;
    double masked_cycles = cycles_of(&unchecked, masked);
    grow(&unchecked, &masked, &masked_cycles);
    if (masked_cycles >= *cycles)
        return best;
    *cycles = masked_cycles;
    return masked;
}

static bool uses_lanes(const struct cfg *cfg)
{
    EACH_BLOCK (block, cfg->function)
        EACH_INSTRUCTION (instruction, block)
            if (sub_groups_is_primitive(instruction))
                return true;
    return false;
}

// Each vector is one sub-group, so only the number of parts is left to choose.
static struct tile_plan sub_group_plan(struct planner *planner, unsigned width)
{
    unsigned lanes = planner->kernel->facts.sub_group_lanes;
    if (planner->kernel->facts.is_linearised)
        linearise_extents(planner);
    struct tile tile = make_tile(planner, 0, lanes);
    tile.extent[AXIS_COLUMN] = forced_columns(planner, width, lanes);
    const struct shapes *shapes = analyse(planner, tile);
    if (width || !planner->kernel->facts.optimise)
        return complete(planner, shapes, 0);
    double cycles = cycles_of(planner, shapes);
    shapes = choose_parts(planner, shapes, &cycles);
    return complete(planner, shapes, cycles);
}

// Lanes are safe if they seem to gain the square root of their number. The data decide how long a
// vector waits for its slowest lane, and how often scalar code guesses a loop's end wrong, so such
// a loop doubles the doubt.
static bool other_kind_may_win(const struct shapes *vector, double vector_cycles,
                               double scalar_cycles)
{
    double doubt = 1;
    for (unsigned i = 0; i < vector->cfg->loops.count; i++)
        doubt = vector->divergent_loops[i] ? 2 : doubt;
    if (vector_cycles >= scalar_cycles)
        return vector_cycles < doubt * tuning_get()->sure_of_scalar * scalar_cycles;
    return scalar_cycles < doubt * sqrt(native_lanes()) * vector_cycles;
}

// The tile of a wider or a narrower plan. Returns false if there is none.
static bool resize(const struct planner *planner, const struct shapes *shapes, enum weft_plan plan,
                   struct tile *tile)
{
    *tile = shapes->tile;
    if (plan == WEFT_PLAN_WIDER) {
        tile->extent[AXIS_COLUMN] *= 2;
        if (!fits(planner, *tile)) {
            tile->extent[AXIS_COLUMN] /= 2;
            tile->extent[AXIS_ROW] *= 2;
        }
        return fits(planner, *tile) &&
               region_cost_code_size(shapes) <= 2 * tuning_get()->tile_budget;
    }
    if (tile_parts(tile) == 1) {
        tile->extent[AXIS_LANE] /= 2;
        return tile->extent[AXIS_LANE] >= LEAST_NARROWED_LANES;
    }
    for (unsigned halving = 0; halving < 2 && tile_parts(tile) > 1; halving++)
        tile->extent[tile->extent[AXIS_ROW] > tile->extent[AXIS_COLUMN] ? AXIS_ROW : AXIS_COLUMN] /=
            2;
    return true;
}

// A short region with no loop waits for memory at any width, so it has no rivals of its own kind.
static struct tile_plan lanes_plan(const struct planner *planner, const struct shapes *vector,
                                   double cycles)
{
    enum weft_plan wanted = planner->kernel->variant->plan;
    bool may_resize = planner->cfg->loops.count || cycles > tuning_get()->long_region_cycles;
    unsigned rivals = 0;
    for (enum weft_plan other = WEFT_PLAN_WIDER; may_resize && other <= WEFT_PLAN_NARROWER;
         other++) {
        struct tile tile;
        if (!resize(planner, vector, other, &tile))
            continue;
        if (other == wanted)
            return complete(planner,
                            uniformity_analyse(planner->kernel, planner->cfg, tile, vector->scope),
                            cycles);
        rivals |= 1U << other;
    }
    struct tile_plan plan = complete(planner, vector, cycles);
    plan.rivals = rivals;
    return plan;
}

struct tile_plan tile_plan_choose(const struct kernel *kernel, const struct cfg *cfg,
                                  const unsigned *limits)
{
    struct planner planner = {.kernel = kernel, .cfg = cfg, .scope = SHAPE_FULL_TILE};
    unsigned width = kernel->variant->width;
    find_extents(&planner, limits);
    planner.may_wait = kernel->facts.may_wait && waiting_has_poll(cfg->function);
    if (kernel->facts.sub_group_lanes && (!planner.may_wait || uses_lanes(cfg)))
        return sub_group_plan(&planner, width);
    if (kernel_is_scalar(kernel) || !kernel->facts.optimise)
        return scalar_plan(
            &planner, kernel_is_scalar(kernel) ? "the width is forced" : "optimisation is off", 0);
    const struct shapes *probe = analyse(&planner, make_tile(&planner, 0, native_lanes()));
    double cycles = region_cost_of_scalar(probe);
    if (planner.may_wait)
        return scalar_plan(&planner, "a loop may wait for another work-item", cycles);
    if (kernel->scratch_bytes * (width ? width : native_lanes()) > LARGE_PRIVATE_BUDGET)
        return scalar_plan(&planner, "private arrays are too large", cycles);
    if (width)
        return forced_plan(&planner, width);

    // Without lanes, several work-items can still be interleaved.
    const struct shapes *best = analyse(&planner, make_tile(&planner, 0, 1));
    planner.vector_cycles = cycles;
    cycles += tuning_get()->unavoidable_cycles;
    grow(&planner, &best, &cycles);
    double vector_cycles = INFINITY;
    planner.lanes = kernel->keeps_vectors ? whole_lanes(cfg) : native_lanes();
    const struct shapes *vector = planner.lanes > 1 ? choose_lanes(&planner, &vector_cycles) : NULL;
    if (vector)
        vector = choose_parts(&planner, vector, &vector_cycles);
    struct tile_plan plan;
    bool has_lanes = vector && (vector_cycles < cycles || kernel->variant->plan == WEFT_PLAN_LANES);
    if (has_lanes) {
        plan = lanes_plan(&planner, vector, vector_cycles);
    } else {
        plan = tile_parts(&best->tile) > 1 ? complete(&planner, best, cycles)
                                           : scalar_plan(&planner, NULL, cycles);
        plan.reason = kernel->keeps_vectors ? "its own vectors are faster"
                      : vector              ? "lanes would be slower"
                                            : "one work-item runs it";
    }
    if (vector && other_kind_may_win(vector, vector_cycles, cycles))
        plan.rivals |= 1U << (has_lanes ? WEFT_PLAN_SCALAR : WEFT_PLAN_LANES);
    if (kernel->has_promoted_arrays) // no estimate has seen the code that the scalar plan would get
        plan.rivals |= 1U << WEFT_PLAN_SCALAR;
    return plan;
}

void tile_plan_report(const struct tile_plan *plan, FILE *report)
{
    const struct tile *tile = &plan->tile;
    fprintf(report, "width %u", tile->extent[AXIS_LANE] * tile_parts(tile));
    if (tile->extent[AXIS_LANE] > 1)
        fprintf(report, ", %u lanes along dimension %u", tile->extent[AXIS_LANE],
                tile->lane_dimension);
    if (tile_parts(tile) > 1)
        fprintf(report, ", %u columns by %u rows", tile->extent[AXIS_COLUMN],
                tile->extent[AXIS_ROW]);
    if (plan->full && plan->full->speculations.count)
        fprintf(report, ", %u checks before each tile", plan->full->speculations.count);
    if (plan->reason)
        fprintf(report, ", no lanes: %s", plan->reason);
    fputc('\n', report);
}
