// Follows the lanes of a divergent branch forwards until they meet again.
//
// Each successor starts a label. A block that two labels reach is a join, and starts its own. A
// loop's back edge counts as an edge to each of its exits, since those lanes leave by one later.
#include "compiler/analysis/divergence.h"

#include "compiler/analysis/shapes.h"

struct walk {
    struct shapes *shapes;
    struct cfg_block *branch;
    struct cfg_block **labels;     // by block
    struct cfg_block **end_labels; // by loop: what took its back edge
    unsigned pending;              // labels that have not been followed
    bool some_returned;
};

static void reach(struct walk *walk, struct cfg_block *block, struct cfg_block *label)
{
    struct cfg_block **present = &walk->labels[block->index];
    walk->pending += !*present;
    if (*present && *present != label) {
        walk->shapes->blocks[block->index].is_join = true;
        label = block;
    }
    *present = label;
}

static void leave(struct walk *walk, struct cfg_block *block)
{
    walk->some_returned |= !block->successors.count;
    LIST_EACH (struct cfg_block *, to, block->successors) {
        struct cfg_block *label = block == walk->branch ? to : walk->labels[block->index];
        if (cfg_is_back_edge(block, to))
            walk->end_labels[to->loop->index] = label;
        else
            reach(walk, to, label);
    }
    struct cfg_loop *loop = block->loop;
    if (!loop || loop->latch != block || !walk->end_labels[loop->index])
        return;
    bool is_divergent = cfg_loop_has(loop, walk->branch);
    walk->shapes->divergent_loops[loop->index] |= is_divergent;
    walk->some_returned |= !loop->exits.count;
    LIST_EACH (struct cfg_block *, exit, loop->exits) {
        reach(walk, exit, is_divergent ? exit : walk->end_labels[loop->index]);
        walk->shapes->blocks[exit->index].is_join |= is_divergent;
    }
}

void divergence_mark(struct shapes *shapes, struct cfg_block *branch)
{
    const struct cfg *cfg = shapes->cfg;
    struct cfg_block *labels[cfg->blocks.count], *end_labels[cfg->loops.count + 1];
    for (unsigned i = 0; i < cfg->blocks.count; i++)
        labels[i] = NULL;
    for (unsigned i = 0; i < cfg->loops.count; i++)
        end_labels[i] = NULL;
    struct walk walk = {shapes, branch, labels, end_labels, 0, false};
    shapes->blocks[branch->index].is_divergent = shapes->has_divergence = true;
    leave(&walk, branch);
    for (unsigned i = branch->index + 1; walk.pending; i++) {
        struct cfg_block *block = cfg->blocks.items[i];
        if (!labels[i])
            continue;
        if (walk.pending == 1 && !walk.some_returned) {
            shapes->blocks[branch->index].reconvergence = block;
            return;
        }
        struct cfg_block **influence = &shapes->blocks[i].influence;
        if (!*influence || (*influence)->index < branch->index)
            *influence = branch;
        walk.pending--;
        leave(&walk, block);
    }
}
