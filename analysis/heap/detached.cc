#include "analysis/heap/detached.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

namespace leakfarm::heap {

void NameDetachedNodes(Column<DomState> states, Snapshot& snapshot) {
  std::vector<NodeIndex> attached, detached;
  for (NodeIndex node = 0; node < states.size(); ++node) {
    if (states[node] == DomState::kUnknown || snapshot.type[node] != NodeType::kNative) continue;
    (states[node] == DomState::kAttached ? attached : detached).push_back(node);
  }
  if (detached.empty()) return;

  for (std::vector<NodeIndex>* reached : {&attached, &detached}) {
    for (size_t next = 0; next < reached->size(); ++next) {
      const NodeIndex node = (*reached)[next];
      for (const EdgeIndex index : snapshot.EdgesOf(node)) {
        const Edge edge = snapshot.edges[index];
        if (edge.type() == EdgeType::kHidden || edge.type() == EdgeType::kWeak ||
            snapshot.type[edge.to()] != NodeType::kNative ||
            states[edge.to()] != DomState::kUnknown) {
          continue;
        }
        states[edge.to()] = states[node];
        reached->push_back(edge.to());
      }
    }
  }

  absl::flat_hash_map<StringIndex, StringIndex> renamed;
  for (const NodeIndex node : detached) {
    const auto [entry, is_new] = renamed.try_emplace(snapshot.name[node]);
    if (is_new) {
      snapshot.strings.bytes() += absl::StrCat(kDetachedPrefix, snapshot.NameOf(node));
      entry->second = snapshot.strings.EndString();
    }
    snapshot.name[node] = entry->second;
  }
}

}  // namespace leakfarm::heap
