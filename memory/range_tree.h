// Failed ranges that do not overlap, in an AVL tree by address. NULL is the empty tree. Each call
// but the last takes logarithmic time.
#pragma once

#include "memory/failure.h"

// A range in a tree may be made shorter in place.
struct failed_range {
    const char *first;
    const char *end;
    struct failure *failure; // retained by the tree
    uint64_t stamp;
};

struct range_tree;

// The first range that ends above `address` and whose stamp is at most `stamp`, or NULL. It keeps
// its place in memory until it is removed.
struct failed_range *range_tree_next(struct range_tree *tree, const char *address, uint64_t stamp);

// Returns false, and changes nothing, when there is no memory.
bool range_tree_add(struct range_tree **tree, struct failed_range range);

void range_tree_remove(struct range_tree **tree, struct failed_range *range);
void range_tree_clear(struct range_tree **tree);
