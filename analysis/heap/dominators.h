#pragma once

#include "analysis/heap/snapshot.h"
#include "analysis/heap/weak_pairs.h"

namespace leakfarm::heap {

// Nodes by rank, which is their order in a depth-first search from the root. A node's dominator has
// a lower rank, so a loop over the ranks visits the tree from the top or from the bottom.
struct DominatorTree {
  Column<NodeIndex> node;
  // The rank of the immediate dominator; the root's is its own, 0.
  Column<uint32_t> parent;
};

// The dominator tree over the edges that DevTools counts. What they do not reach hangs from the
// root.
DominatorTree BuildDominatorTree(const Snapshot& snapshot, const WeakPairs& pairs);

// By rank: each node's size in `sizes` (by node), with all that it dominates.
Column<uint64_t> RetainedSizes(const DominatorTree& tree, const Column<uint32_t>& sizes);

}  // namespace leakfarm::heap
