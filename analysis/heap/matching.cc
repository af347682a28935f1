#include "analysis/heap/matching.h"

#include <algorithm>
#include <bit>

namespace leakfarm::heap {
namespace {

// Nodes by id. V8 counts ids up as it walks the heap, so taking an id's low bits as its slot makes
// both filling and asking run through memory in order, which a general hash map would not.
class NodesById {
 public:
  explicit NodesById(const Snapshot& snapshot)
      : ids_(snapshot.id), slots_(std::bit_ceil(2 * snapshot.node_count() + 1)) {
    for (NodeIndex node = 0; node < ids_.size(); ++node) slots_[SlotOf(ids_[node])] = node + 1;
  }

  // kNone, as 0 - 1, if there is none.
  NodeIndex Find(uint32_t id) const { return slots_[SlotOf(id)] - 1; }

 private:
  size_t SlotOf(uint32_t id) const {
    const size_t mask = slots_.size() - 1, stride = (id * uint64_t{0x9E3779B97F4A7C15}) >> 32 | 1;
    size_t slot = id & mask;
    while (slots_[slot] != 0 && ids_[slots_[slot] - 1] != id) slot = (slot + stride) & mask;
    return slot;
  }

  const Column<uint32_t>& ids_;
  Column<NodeIndex> slots_;
};

// An object gets its id when a snapshot first sees it, and ids only rise.
uint32_t NewestObject(const Snapshot& snapshot) {
  uint32_t newest = 0;
  for (NodeIndex node = 0; node < snapshot.node_count(); ++node) {
    if (snapshot.type[node] == NodeType::kObject) newest = std::max(newest, snapshot.id[node]);
  }
  return newest;
}

}  // namespace

Matching MatchNodes(const Snapshot& baseline, const Snapshot& final) {
  Matching matching = {Column<NodeIndex>(baseline.node_count()),
                       Column<NodeIndex>(final.node_count())};
  std::ranges::fill(matching.in_final, kNone);
  const NodesById by_id(baseline);
  for (NodeIndex node = 0; node < final.node_count(); ++node) {
    const NodeIndex before = matching.in_baseline[node] = by_id.Find(final.id[node]);
    if (before != kNone) matching.in_final[before] = node;
  }
  return matching;
}

std::vector<std::string> DoubtsAbout(const Snapshot& baseline, const Snapshot& final,
                                     const Matching& matching) {
  // An object keeps its type and its constructor, and a function its name. One in 16 is enough.
  size_t same = 0, different = 0;
  for (NodeIndex node = 0; node < final.node_count();
       node += final.node_count() > 100'000 ? 16 : 1) {
    const NodeIndex before = matching.in_baseline[node];
    const NodeType type = final.type[node];
    if (before == kNone || (type != NodeType::kObject && type != NodeType::kClosure)) continue;
    // Chrome numbers its scopes anew in each snapshot.
    const auto name = [](absl::string_view full) { return full.substr(0, full.find(" / ")); };
    ++(baseline.type[before] == type && name(baseline.NameOf(before)) == name(final.NameOf(node))
           ? same
           : different);
  }
  if (same <= 50 * different || baseline.node_type_names != final.node_type_names) {
    return {
        "the files cannot be from one process, since the same ids are different objects in them; "
        "what reads as added or removed means little"};
  }
  if (NewestObject(final) < NewestObject(baseline)) {
    return {
        "the baseline has newer objects than the final snapshot; are the files in the wrong "
        "order?"};
  }
  return {};
}

}  // namespace leakfarm::heap
