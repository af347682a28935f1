#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

// A WeakMap's value has two edges to it, one from its key and one from the map's table. They can
// be told only by their names.
class WeakPairs {
 public:
  struct Pair {
    // Shared by the two edges, and below `count()`.
    uint32_t number;
    uint32_t table_id;
  };

  explicit WeakPairs(const Snapshot& snapshot);

  size_t count() const { return count_; }

  // Null for any other edge.
  const Pair* Find(Edge edge) const {
    const bool paired = edge.type() == EdgeType::kInternal && is_pair_name_[edge.name()];
    return paired ? &pairs_.find(edge.name())->second : nullptr;
  }

  bool IsTableEdge(const Snapshot& snapshot, NodeIndex from, Edge edge) const {
    const Pair* pair = Find(edge);
    return pair != nullptr && pair->table_id == snapshot.id[from];
  }

 private:
  std::vector<bool> is_pair_name_;
  absl::flat_hash_map<StringIndex, Pair> pairs_;
  size_t count_ = 0;
};

}  // namespace leakfarm::heap
