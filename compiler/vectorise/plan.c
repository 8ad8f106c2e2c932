#include "compiler/vectorise/plan.h"

#include "compiler/target/target.h"
#include "compiler/vectorise/cost.h"

#include <math.h>

enum {
    MAX_PARTS = 16,
    TILE_CODE_BUDGET = 2400,        // instructions, past which a tile gets no more parts
    TWO_VERSIONS_BUDGET = 1500,     // past which one masked version serves for all tiles
    PRIVATE_BUDGET = 512 * 1024,    // bytes of private arrays in a tile
    LARGE_PRIVATE_BUDGET = 1 << 24, // the same for one vector, and for a forced width
    UNKNOWN_EXTENT = 1 << 20,
};

// More parts mean more code and longer remainders, so each doubling has to gain this much.
#define DOUBLING_PENALTY 1.06

struct planner {
    const struct item_kernel *kernel;
    const struct cfg *cfg;
    unsigned extents[3];
    bool is_exact[3]; // the extent is the very number of work-items in a row
};

static void find_extents(struct planner *planner, const unsigned *limits)
{
    const struct weft_variant *variant = planner->kernel->variant;
    for (unsigned d = 0; d < 3; d++) {
        unsigned extent = variant->local_size[d];
        planner->is_exact[d] = extent && !planner->kernel->merged[d];
        if (!planner->is_exact[d]) {
            unsigned hint = variant->extent_hint[d];
            extent = hint && hint < 64 ? hint : UNKNOWN_EXTENT;
            if (variant->global_size[0])
                extent = variant->global_size[d];
            else if (!hint && !LLVMGetFirstUse(LLVMGetParam(planner->cfg->function, d)) && d)
                extent = 1;
            if (!planner->kernel->merged[d] && extent > (d ? 2 : 32))
                extent = d ? 2 : 32; // a guess at the local size
        }
        planner->extents[d] = limits[d] && limits[d] < extent ? limits[d] : extent;
    }
}

static bool is_used(const struct planner *planner, unsigned dimension)
{
    return LLVMGetFirstUse(LLVMGetParam(planner->cfg->function, PARAMETER_POSITION + dimension));
}

static struct tile make_tile(const struct planner *planner, unsigned dimension, unsigned lanes)
{
    unsigned first = dimension == 0, second = dimension == 2 ? 1 : 2;
    bool prefers_second = planner->extents[first] == 1 && planner->extents[second] > 1;
    return (struct tile){{lanes, 1, 1}, dimension, prefers_second ? second : first};
}

static const struct shapes *analyse(const struct planner *planner, struct tile tile)
{
    return shapes_analyse(planner->kernel, planner->cfg, tile, SHAPE_FULL_TILE);
}

// Lanes beyond the end of a row cost as much as the others.
static double cycles_of(const struct planner *planner, const struct shapes *shapes)
{
    double extent = planner->extents[shapes->tile.lane_dimension];
    double lanes = shapes->tile.extent[AXIS_LANE];
    return cost_of_tile(shapes) * ceil(extent / lanes) * lanes / extent;
}

static bool fits_axis(const struct planner *planner, unsigned dimension, unsigned length)
{
    unsigned extent = planner->extents[dimension];
    // Where some are left over, they should be few.
    return extent % length == 0 || extent >= 4 * length;
}

static bool fits(const struct planner *planner, struct tile tile)
{
    unsigned slots = tile.extent[AXIS_LANE] * tile_parts(&tile);
    bool has_columns = tile.extent[AXIS_COLUMN] > 1, has_rows = tile.extent[AXIS_ROW] > 1;
    return tile_parts(&tile) <= MAX_PARTS && slots <= ITEM_MAX_SLOTS &&
           planner->kernel->scratch_bytes * slots <= PRIVATE_BUDGET &&
           (!has_columns || fits_axis(planner, tile.lane_dimension,
                                      tile.extent[AXIS_LANE] * tile.extent[AXIS_COLUMN])) &&
           (!has_rows || (is_used(planner, tile.row_dimension) &&
                          fits_axis(planner, tile.row_dimension, tile.extent[AXIS_ROW])));
}

// Doubles the columns or the rows for as long as that helps, and looks one step past a plateau.
static void grow(const struct planner *planner, const struct shapes **best, double *best_cycles)
{
    const struct shapes *current = *best;
    for (unsigned misses = 0; misses < 2;) {
        const struct shapes *next = NULL;
        double next_cycles = INFINITY;
        for (unsigned axis = AXIS_COLUMN; axis < AXIS_COUNT; axis++) {
            struct tile tile = current->tile;
            tile.extent[axis] *= 2;
            if (!fits(planner, tile) || 2 * cost_code_size(current) > TILE_CODE_BUDGET)
                continue;
            const struct shapes *shapes = analyse(planner, tile);
            if (tile.extent[AXIS_LANE] == 1 && shapes->has_divergence)
                continue;
            double cycles =
                cycles_of(planner, shapes) * pow(DOUBLING_PENALTY, log2(tile_parts(&tile)));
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

// A lane that waits for a lock would wait for ever on one in its own vector that holds it.
static bool may_spin(const struct shapes *shapes)
{
    LIST_EACH (const struct cfg_block *, block, shapes->cfg->blocks) {
        if (!block->loop)
            continue;
        EACH_INSTRUCTION (instruction, block->block) {
            LLVMOpcode opcode = ir_opcode(instruction);
            bool swaps = opcode == LLVMAtomicCmpXchg ||
                         (opcode == LLVMAtomicRMW &&
                          LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg);
            bool polls = opcode == LLVMLoad && ir_is_atomic(instruction);
            if (polls || (swaps && LLVMGetFirstUse(instruction)))
                return true;
        }
    }
    return false;
}

static struct plan scalar_plan(const struct planner *planner, const char *reason, double cycles)
{
    return (struct plan){make_tile(planner, 0, 1), NULL, NULL, true, cycles, reason};
}

static bool divides(const struct planner *planner, unsigned dimension, unsigned length)
{
    return length == 1 || (planner->is_exact[dimension] &&
                           planner->kernel->variant->local_size[dimension] % length == 0);
}

static struct plan complete(const struct planner *planner, const struct shapes *full, double cycles)
{
    struct tile tile = full->tile, vector = full->tile;
    unsigned width = tile.extent[AXIS_LANE] * tile.extent[AXIS_COLUMN];
    struct plan plan = {.tile = tile, .full = full, .cycles = cycles};
    plan.has_remainder = full->speculations.count ||
                         !divides(planner, tile.lane_dimension, width) ||
                         !divides(planner, tile.row_dimension, tile.extent[AXIS_ROW]);
    if (!plan.has_remainder || tile.extent[AXIS_LANE] == 1)
        return plan;
    vector.extent[AXIS_COLUMN] = vector.extent[AXIS_ROW] = 1;
    plan.masked = shapes_analyse(planner->kernel, planner->cfg, vector, SHAPE_TILE);
    bool never_fills = planner->is_exact[tile.lane_dimension] &&
                       planner->kernel->variant->local_size[tile.lane_dimension] < width;
    if (never_fills || (tile_parts(&tile) == 1 && cost_code_size(full) > TWO_VERSIONS_BUDGET &&
                        cost_of_tile(plan.masked) < 1.1 * cost_of_tile(full))) {
        plan.tile = vector;
        plan.full = NULL;
    }
    return plan;
}

static unsigned native_lanes(void)
{
    return target_get()->vector_bits / 32;
}

static struct plan forced_plan(const struct planner *planner, unsigned width)
{
    unsigned lanes = width < native_lanes() ? width : native_lanes();
    struct tile tile = make_tile(planner, 0, lanes);
    tile.extent[AXIS_COLUMN] = width / lanes < MAX_PARTS ? width / lanes : MAX_PARTS;
    return complete(planner, analyse(planner, tile), 0);
}

// The best single vector: along any dimension that has work-items, and as wide as they allow.
static const struct shapes *choose_lanes(const struct planner *planner, double *best_cycles)
{
    const struct shapes *best = NULL;
    for (unsigned dimension = 0; dimension < 3; dimension++) {
        unsigned lanes = native_lanes(), extent = planner->extents[dimension];
        while (lanes > 2 && lanes >= 2 * extent)
            lanes /= 2;
        if (extent == 1 || (dimension && !is_used(planner, dimension)))
            continue;
        const struct shapes *shapes = analyse(planner, make_tile(planner, dimension, lanes));
        double cycles = cycles_of(planner, shapes) * (dimension ? 1.1 : 1);
        if (cycles < *best_cycles) {
            best = shapes;
            *best_cycles = cycles;
        }
    }
    return best;
}

struct plan plan_region(const struct item_kernel *kernel, const struct cfg *cfg,
                        const unsigned *limits)
{
    struct planner planner = {.kernel = kernel, .cfg = cfg};
    unsigned width = kernel->variant->width;
    find_extents(&planner, limits);
    if (width == 1 || !kernel->optimise)
        return scalar_plan(&planner, width == 1 ? "the width is forced" : "optimisation is off", 0);
    const struct shapes *probe = analyse(&planner, make_tile(&planner, 0, native_lanes()));
    double cycles = cost_of_scalar(probe);
    if (may_spin(probe))
        return scalar_plan(&planner, "a loop may wait for another work-item", cycles);
    if (kernel->scratch_bytes * (width ? width : native_lanes()) > LARGE_PRIVATE_BUDGET)
        return scalar_plan(&planner, "private arrays are too large", cycles);
    if (width)
        return forced_plan(&planner, width);

    // Without lanes, several work-items can still be interleaved.
    const struct shapes *best = analyse(&planner, make_tile(&planner, 0, 1));
    grow(&planner, &best, &cycles);
    double vector_cycles = INFINITY;
    const struct shapes *vector =
        kernel->keeps_vectors ? NULL : choose_lanes(&planner, &vector_cycles);
    if (vector)
        grow(&planner, &vector, &vector_cycles);
    if (vector && vector_cycles < cycles)
        return complete(&planner, vector, vector_cycles);
    struct plan plan = tile_parts(&best->tile) > 1 ? complete(&planner, best, cycles)
                                                   : scalar_plan(&planner, NULL, cycles);
    plan.reason = kernel->keeps_vectors ? "its own vectors are faster"
                  : vector              ? "lanes would be slower"
                                        : "one work-item runs it";
    return plan;
}

void plan_report(const struct plan *plan, FILE *report)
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
