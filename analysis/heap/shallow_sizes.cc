#include "analysis/heap/shallow_sizes.h"

#include <algorithm>

#include "analysis/heap/roots.h"

namespace leakfarm::heap {
namespace {

constexpr NodeIndex kShared = kNone - 1;

// The one object that reaches each store through stores alone; or kNone, or kShared.
Column<NodeIndex> FindOwners(const Snapshot& snapshot, const std::vector<bool>& is_store) {
  Column<NodeIndex> owners(snapshot.node_count());
  std::ranges::fill(owners, kNone);
  std::vector<NodeIndex> pending;
  const auto claim_stores = [&](NodeIndex node, NodeIndex owner) {
    for (const EdgeIndex index : snapshot.EdgesOf(node)) {
      const Edge edge = snapshot.edges[index];
      if (!is_store[edge.to()] || edge.type() == EdgeType::kWeak) continue;
      NodeIndex& present = owners[edge.to()];
      if (present == owner || present == kShared) continue;
      present = present == kNone ? owner : kShared;
      pending.push_back(edge.to());
    }
  };
  for (NodeIndex node = 0; node < snapshot.node_count(); ++node) {
    if (!is_store[node]) claim_stores(node, node);
    while (!pending.empty()) {
      const NodeIndex store = pending.back();
      pending.pop_back();
      claim_stores(store, owners[store]);
    }
  }
  return owners;
}

}  // namespace

Column<uint32_t> ShallowSizes(const Snapshot& snapshot) {
  Column<uint32_t> sizes(snapshot.node_count());
  std::ranges::copy(snapshot.self_size, sizes.begin());
  if (UserRoots(snapshot).empty()) return sizes;

  std::vector<bool> is_store(snapshot.node_count());
  for (NodeIndex node = 0; node < snapshot.node_count(); ++node) {
    const NodeType type = snapshot.type[node];
    if (type == NodeType::kHidden || type == NodeType::kArray ||
        (type == NodeType::kNative && snapshot.NameOf(node) == "system / ExternalStringData")) {
      is_store[node] = true;
    }
  }
  const Column<NodeIndex> owners = FindOwners(snapshot, is_store);
  for (NodeIndex node = 0; node < snapshot.node_count(); ++node) {
    const NodeIndex owner = owners[node];
    if (owner >= kShared || owner == kRoot || snapshot.type[owner] == NodeType::kSynthetic)
      continue;
    sizes[owner] =
        std::min<uint64_t>(uint64_t{sizes[owner]} + std::exchange(sizes[node], 0), UINT32_MAX);
  }
  return sizes;
}

}  // namespace leakfarm::heap
