#include "memory/range_tree.h"

#include <assert.h>
#include <stdlib.h>

enum { BELOW, ABOVE };

struct range_tree {
    struct failed_range range;
    struct range_tree *sides[2];
    uint64_t oldest; // the least stamp in this tree, so that a search can skip all that is newer
    int height;
};

static int height_of(const struct range_tree *tree)
{
    return tree ? tree->height : 0;
}

static void summarise(struct range_tree *tree)
{
    tree->height = 1;
    tree->oldest = tree->range.stamp;
    for (int side = BELOW; side <= ABOVE; side++) {
        const struct range_tree *child = tree->sides[side];
        if (child && child->height >= tree->height)
            tree->height = child->height + 1;
        if (child && child->oldest < tree->oldest)
            tree->oldest = child->oldest;
    }
}

// Makes the child on that side the root.
static struct range_tree *rotate(struct range_tree *tree, int side)
{
    struct range_tree *root = tree->sides[side];
    assert(root);
    tree->sides[side] = root->sides[!side];
    root->sides[!side] = tree;
    summarise(tree);
    summarise(root);
    return root;
}

static int lean_of(const struct range_tree *tree)
{
    return height_of(tree->sides[ABOVE]) - height_of(tree->sides[BELOW]);
}

// For a tree of which one side has just gained or lost a range.
static struct range_tree *balance(struct range_tree *tree)
{
    summarise(tree);
    int lean = lean_of(tree);
    assert(abs(lean) <= 2);
    if (abs(lean) < 2)
        return tree;
    int side = lean > 0 ? ABOVE : BELOW;
    if (lean_of(tree->sides[side]) * lean < 0)
        tree->sides[side] = rotate(tree->sides[side], !side);
    return rotate(tree, side);
}

struct failed_range *range_tree_next(struct range_tree *tree, const char *address, uint64_t stamp)
{
    for (; tree && tree->oldest <= stamp; tree = tree->sides[ABOVE]) {
        if (tree->range.end <= address)
            continue;
        struct failed_range *lower = range_tree_next(tree->sides[BELOW], address, stamp);
        if (lower)
            return lower;
        if (tree->range.stamp <= stamp)
            return &tree->range;
    }
    return NULL;
}

static int side_for(const struct range_tree *tree, const struct failed_range *range)
{
    assert(range->end <= tree->range.first || tree->range.end <= range->first);
    return range->first < tree->range.first ? BELOW : ABOVE;
}

static struct range_tree *with_leaf(struct range_tree *tree, struct range_tree *leaf)
{
    if (!tree)
        return leaf;
    int side = side_for(tree, &leaf->range);
    tree->sides[side] = with_leaf(tree->sides[side], leaf);
    return balance(tree);
}

bool range_tree_add(struct range_tree **tree, struct failed_range range)
{
    assert(range.first < range.end && range.failure);
    struct range_tree *leaf = malloc(sizeof *leaf);
    if (!leaf)
        return false;
    failure_retain(range.failure);
    *leaf = (struct range_tree){.range = range, .oldest = range.stamp, .height = 1};
    *tree = with_leaf(*tree, leaf);
    return true;
}

static struct range_tree *without(struct range_tree *tree, const struct failed_range *range)
{
    assert(tree);
    if (range != &tree->range) {
        int side = side_for(tree, range);
        tree->sides[side] = without(tree->sides[side], range);
        return balance(tree);
    }
    struct range_tree *heir = tree->sides[ABOVE];
    if (!heir)
        return tree->sides[BELOW];
    while (heir->sides[BELOW])
        heir = heir->sides[BELOW];
    heir->sides[ABOVE] = without(tree->sides[ABOVE], &heir->range);
    heir->sides[BELOW] = tree->sides[BELOW];
    return balance(heir);
}

void range_tree_remove(struct range_tree **tree, struct failed_range *range)
{
    *tree = without(*tree, range);
    failure_release(range->failure);
    free(CONTAINER_OF(range, struct range_tree, range));
}

void range_tree_clear(struct range_tree **tree)
{
    if (!*tree)
        return;
    range_tree_clear(&(*tree)->sides[BELOW]);
    range_tree_clear(&(*tree)->sides[ABOVE]);
    failure_release((*tree)->range.failure);
    free(*tree);
    *tree = NULL;
}
