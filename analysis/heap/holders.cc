#include "analysis/heap/holders.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "absl/container/flat_hash_map.h"

namespace leakfarm::heap {
namespace {

Amount AmountOf(const PathTree& tree, NodeIndex node, int64_t sign) {
  const Snapshot& snapshot = tree.snapshot();
  const int64_t bytes = sign * snapshot.self_size[node];
  if (snapshot.type[node] != NodeType::kNative) return {.js_bytes = bytes};
  const Role role = tree.role(node);
  if (role == Role::kBufferData) return {.buffer_bytes = bytes};
  if (role == Role::kListener) return {.listeners = sign};
  // A snapshot merges a browser object with its wrapper on the JS heap, which is at least this
  // large.
  constexpr int64_t kWrapperBytes = 16;
  const int64_t wrapper =
      IsVisible(role) && snapshot.Follow(node, "map") != kNone ? sign * kWrapperBytes : 0;
  if (IsDomNode(role))
    return {.js_bytes = wrapper, .dom_bytes = bytes - wrapper, .dom_nodes = sign};
  return {.js_bytes = wrapper};
}

class Ledger {
 public:
  Ledger(const PathTree& baseline, const PathTree& final, const Matching& matching)
      : baseline_(baseline), final_(final), matching_(matching) {}

  Holders Settle() && {
    result_.new_bytes = NewBytes();
    result_.of_node = Enter(final_, matching_.in_baseline, 1);
    Enter(baseline_, matching_.in_final, -1);
    EnterResized();
    MergeWithinOwners();
    return std::move(result_);
  }

 private:
  Column<int64_t> NewBytes() const {
    Column<int64_t> bytes(final_.snapshot().node_count(), Backing::kAsTouched);
    for (const NodeIndex node : std::views::reverse(final_.order())) {
      if (matching_.in_baseline[node] != kNone) continue;
      bytes[node] += AmountOf(final_, node, 1).bytes();
      if (matching_.in_baseline[final_.parent(node)] == kNone && node != kRoot)
        bytes[final_.parent(node)] += bytes[node];
    }
    return bytes;
  }

  // Listeners and timers are told apart by their functions' names.
  uint32_t HolderFor(NodeIndex owner, const PathTree::Hop& hop, absl::string_view function) {
    const bool named = hop.via == Role::kInternal && hop.label != PathTree::kEntry;
    const absl::string_view label = named ? hop.label : "";
    const auto [entry, is_new] =
        positions_.try_emplace({owner, label, hop.via, function}, result_.all.size() + 1);
    if (is_new) result_.all.push_back({owner, label, hop.via});
    return entry->second;
  }

  // Enters the nodes that the other snapshot lacks, and returns each one's holder.
  Column<uint32_t> Enter(const PathTree& tree, const Column<NodeIndex>& in_other, int64_t sign) {
    const Snapshot& snapshot = tree.snapshot();
    Column<uint32_t> holder_of(snapshot.node_count(), Backing::kAsTouched);
    // Whether a node is, or hangs from, one of the program's objects that the other lacks.
    std::vector<bool> in_item(snapshot.node_count());
    for (const NodeIndex node : tree.order()) {
      if (in_other[node] != kNone) continue;
      if (in_item[tree.parent(node)]) {
        in_item[node] = true;
        holder_of[node] = holder_of[tree.parent(node)];
      } else {
        PathTree::Hop hop = tree.HopTo(node);
        // A surviving store can hang from an object that has been replaced.
        const bool orphan = in_other[hop.from] == kNone && holder_of[hop.from] != 0;
        const NodeIndex owner = sign > 0 ? hop.from : in_other[hop.from];
        in_item[node] = tree.IsAnchor(node) && node != kRoot;
        const bool called = in_item[node] && hop.via != Role::kInternal;
        holder_of[node] = orphan ? holder_of[hop.from]
                                 : HolderFor(owner == kNone ? kRoot : owner, hop,
                                             called ? snapshot.NameOf(node) : "");
        if (in_item[node] && !orphan) NoteItem(result_.all[holder_of[node] - 1], node, sign);
      }
      result_.all[holder_of[node] - 1].growth += AmountOf(tree, node, sign);
    }
    return holder_of;
  }

  // `sign` is 1 for a new item, -1 for one that has gone, and 0 for one that is counted already.
  void NoteItem(Holder& holder, NodeIndex node, int64_t sign) const {
    holder.items += sign;
    if (sign >= 0 &&
        (holder.example == kNone || result_.new_bytes[node] > result_.new_bytes[holder.example])) {
      holder.example = node;
    }
  }

  void EnterResized() {
    const Snapshot& snapshot = final_.snapshot();
    for (NodeIndex node = 0; node < snapshot.node_count(); ++node) {
      const NodeIndex before = matching_.in_baseline[node];
      if (before == kNone || snapshot.self_size[node] == baseline_.snapshot().self_size[before])
        continue;
      const PathTree::Hop hop = final_.IsAnchor(node) ? PathTree::Hop{node} : final_.HopTo(node);
      const uint32_t holder =
          result_.of_node[hop.from] != 0 ? result_.of_node[hop.from] : HolderFor(hop.from, hop, "");
      result_.all[holder - 1].growth += AmountOf(final_, node, 1);
      result_.all[holder - 1].growth += AmountOf(baseline_, before, -1);
    }
  }

  // What an owner holds without an item, such as its store, belongs with its largest holder. So do
  // an object's many properties if none stands out, since it is then used as a map.
  void MergeWithinOwners() {
    struct Totals {
      int64_t bytes = 0;
      uint32_t largest = kNone;
    };
    std::vector<Holder>& all = result_.all;
    absl::flat_hash_map<std::pair<NodeIndex, Role>, Totals> owners;
    for (uint32_t i = 0; i < all.size(); ++i) {
      Totals& totals = owners[{all[i].owner, all[i].via}];
      totals.bytes += std::max<int64_t>(0, all[i].growth.bytes());
      const auto rank = [&](uint32_t at) {
        return std::pair(all[at].example != kNone, all[at].growth.bytes());
      };
      if (totals.largest == kNone || rank(i) > rank(totals.largest)) totals.largest = i;
    }
    absl::flat_hash_map<NodeIndex, bool> is_map;
    for (const auto& [key, totals] : owners) {
      if (key.second != Role::kInternal || final_.role(key.first) == Role::kScope) continue;
      is_map[key.first] = 3 * all[totals.largest].growth.bytes() < totals.bytes;
    }

    std::vector<uint32_t> merged_into(all.size());
    std::iota(merged_into.begin(), merged_into.end(), 0);
    for (uint32_t i = 0; i < all.size(); ++i) {
      const uint32_t largest = owners[{all[i].owner, all[i].via}].largest;
      const bool as_map = all[i].via == Role::kInternal && is_map[all[i].owner];
      if (as_map) all[i].label = "";
      if (i == largest || !(as_map || (all[i].example == kNone && all[i].label.empty()))) continue;
      all[largest].growth += std::exchange(all[i].growth, {});
      all[largest].items += all[i].items;
      if (all[i].example != kNone) NoteItem(all[largest], all[i].example, 0);
      merged_into[i] = largest;
    }
    for (uint32_t& holder : result_.of_node) {
      if (holder != 0) holder = merged_into[holder - 1] + 1;
    }
  }

  const PathTree& baseline_;
  const PathTree& final_;
  const Matching& matching_;
  Holders result_;
  absl::flat_hash_map<std::tuple<NodeIndex, absl::string_view, Role, absl::string_view>, uint32_t>
      positions_;
};

}  // namespace

Amount& Amount::operator+=(const Amount& other) {
  js_bytes += other.js_bytes;
  buffer_bytes += other.buffer_bytes;
  dom_bytes += other.dom_bytes;
  dom_nodes += other.dom_nodes;
  listeners += other.listeners;
  return *this;
}

Holders FindHolders(const PathTree& baseline, const PathTree& final, const Matching& matching) {
  return Ledger(baseline, final, matching).Settle();
}

}  // namespace leakfarm::heap
