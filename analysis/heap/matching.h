#pragma once

#include <string>
#include <vector>

#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

// Which nodes of two snapshots are one object. By node, with kNone for one that the other lacks.
struct Matching {
  Column<NodeIndex> in_final;
  Column<NodeIndex> in_baseline;
};
Matching MatchNodes(const Snapshot& baseline, const Snapshot& final);

// Reasons to think that `final` is not a later state of the process that `baseline` is from.
std::vector<std::string> DoubtsAbout(const Snapshot& baseline, const Snapshot& final,
                                     const Matching& matching);

}  // namespace leakfarm::heap
