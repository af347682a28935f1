#pragma once

#include <vector>

#include "analysis/heap/classes.h"
#include "analysis/heap/dominators.h"
#include "proto/heap.pb.h"

namespace leakfarm::heap {

struct ClassTotal {
  uint64_t count = 0;
  uint64_t shallow_size = 0;
  // Of the members that no other member dominates.
  uint64_t retained_size = 0;
};

// By class. Nodes without a size are left out. `retained` is by rank, and `sizes` by node.
std::vector<ClassTotal> TotalByClass(const Classes& classes, const Column<uint32_t>& sizes,
                                     const DominatorTree& tree, const Column<uint64_t>& retained);

// DevTools' summary view, with the largest retained size first. Frees `snapshot` as it goes.
v1::HeapSummary Summarize(Snapshot snapshot);

}  // namespace leakfarm::heap
