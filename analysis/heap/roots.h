#pragma once

#include <vector>

#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

inline bool IsDomTreesRoot(const Snapshot& snapshot, NodeIndex node) {
  return snapshot.type[node] == NodeType::kSynthetic &&
         snapshot.NameOf(node) == "(Document DOM trees)";
}

// The root's children that stand for the program: Node's global objects. Current Chrome has none.
inline std::vector<NodeIndex> UserRoots(const Snapshot& snapshot) {
  std::vector<NodeIndex> roots;
  for (const EdgeIndex edge : snapshot.EdgesOf(kRoot)) {
    const NodeIndex node = snapshot.edges[edge].to();
    if (snapshot.type[node] != NodeType::kSynthetic || IsDomTreesRoot(snapshot, node))
      roots.push_back(node);
  }
  return roots;
}

}  // namespace leakfarm::heap
