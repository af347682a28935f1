#include "analysis/heap/distances.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "analysis/heap/roots.h"
#include "analysis/heap/walk.h"

namespace leakfarm::heap {
namespace {

// The engine's references that DevTools does not measure along.
bool IsIgnored(const Snapshot& snapshot, NodeIndex from, Edge edge) {
  if (snapshot.type[from] == NodeType::kHidden) {
    return snapshot.NameOf(from) == "system / NativeContext" &&
           snapshot.NameOf(edge) == "sloppy_function_map";
  }
  if (snapshot.type[from] != NodeType::kArray || snapshot.NameOf(from) != "(map descriptors)")
    return false;
  uint32_t slot = edge.name();
  return (edge.is_numbered() || absl::SimpleAtoi(snapshot.NameOf(edge), &slot)) && slot >= 2 &&
         slot % 3 == 1;
}

}  // namespace

Column<int32_t> Distances(const Snapshot& snapshot, const WeakPairs& pairs) {
  Column<int32_t> distances(snapshot.node_count());
  std::ranges::fill(distances, kUnreached);
  // A WeakMap's value is as far as the farther of its key and its table.
  std::vector<bool> half_reached(pairs.count());
  Walk walk(snapshot);
  const auto follow = [&](NodeIndex from, EdgeIndex index) {
    const Edge edge = snapshot.edges[index];
    if (IsIgnored(snapshot, from, edge)) return false;
    if (const WeakPairs::Pair* pair = pairs.Find(edge)) {
      half_reached[pair->number].flip();
      if (half_reached[pair->number]) return false;
    }
    distances[edge.to()] = distances[from] + 1;
    return true;
  };

  const std::vector<NodeIndex> user_roots = UserRoots(snapshot);
  for (const NodeIndex root : user_roots) {
    distances[root] = 1;
    walk.Add(root);
  }
  walk.Run(follow);
  distances[kRoot] = user_roots.empty() ? 0 : kSystemDistance;
  walk.Add(kRoot);
  walk.Run(follow);
  return distances;
}

}  // namespace leakfarm::heap
