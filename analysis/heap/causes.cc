#include "analysis/heap/causes.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace leakfarm::heap {
namespace {

constexpr size_t kCandidates = 40;
constexpr size_t kCausesAtMost = 10;
constexpr size_t kReachAtMost = 50'000;

void Absorb(Cause& cause, const Cause& other) {
  cause.holder.growth += other.holder.growth;
  cause.members.insert(cause.members.end(), other.members.begin(), other.members.end());
}

void SortBySize(std::vector<Cause>& causes) {
  std::ranges::stable_sort(causes, std::greater(),
                           [](const Cause& cause) { return cause.holder.growth.bytes(); });
}

// Holders are alike if they hold the same class of thing, in the same way, under the same name.
std::vector<Cause> GroupAlike(const PathTree& tree, const Classes& classes,
                              const Holders& holders) {
  using Likeness = std::tuple<ClassIndex, absl::string_view, ClassIndex, absl::string_view, Role,
                              absl::string_view>;
  absl::flat_hash_map<Likeness, size_t> positions;
  std::vector<Cause> causes;
  std::vector<int64_t> largest;
  for (uint32_t i = 0; i < holders.all.size(); ++i) {
    const Holder& holder = holders.all[i];
    if (holder.growth.bytes() == 0) continue;
    const PathTree::Hop above = tree.HopTo(holder.owner);
    const bool called = holder.via != Role::kInternal && holder.example != kNone;
    const auto [entry, is_new] = positions.try_emplace(
        Likeness(classes.of_node[above.from], above.label, classes.of_node[holder.owner],
                 holder.label, holder.via, called ? tree.snapshot().NameOf(holder.example) : ""),
        causes.size());
    if (is_new) {
      causes.push_back({.holder = holder, .members = {i}});
      largest.push_back(holder.growth.bytes());
      continue;
    }
    Cause& cause = causes[entry->second];
    Absorb(cause, {.holder = holder, .members = {i}});
    cause.holder.items += holder.items;
    cause.alike += holder.growth.bytes() > 0 ? 1 : 0;
    if (holder.growth.bytes() > largest[entry->second]) {
      largest[entry->second] = holder.growth.bytes();
      cause.holder.owner = holder.owner;
      cause.holder.example = holder.example;
    }
  }
  return causes;
}

// The bytes that `start` reaches through new objects, by the cause that they were put down to.
std::vector<int64_t> ReachOf(NodeIndex start, const Snapshot& snapshot, const Holders& holders,
                             const absl::flat_hash_map<uint32_t, size_t>& cause_of_holder) {
  std::vector<int64_t> reach(kCandidates);
  absl::flat_hash_set<NodeIndex> seen = {start};
  std::vector<NodeIndex> queue = {start};
  for (size_t next = 0; next < std::min(queue.size(), kReachAtMost); ++next) {
    const NodeIndex node = queue[next];
    if (const auto cause = cause_of_holder.find(holders.of_node[node] - 1);
        cause != cause_of_holder.end()) {
      reach[cause->second] += snapshot.self_size[node];
    }
    for (const EdgeIndex index : snapshot.EdgesOf(node) | std::views::take(kReachAtMost)) {
      const Edge edge = snapshot.edges[index];
      if (edge.type() != EdgeType::kWeak && holders.of_node[edge.to()] != 0 &&
          seen.insert(edge.to()).second) {
        queue.push_back(edge.to());
      }
    }
  }
  return reach;
}

// An object with two holders is put down to the nearer. The other is the same cause, and shows by
// reaching most of one of the first's items.
void MergeSharers(const Snapshot& snapshot, const Holders& holders, std::vector<Cause>& causes) {
  absl::flat_hash_map<uint32_t, size_t> cause_of_holder;
  for (size_t i = 0; i < causes.size(); ++i) {
    for (const uint32_t member : causes[i].members) cause_of_holder[member] = i;
  }
  for (size_t i = causes.size(); i-- > 1;) {
    const Cause cause = causes[i];
    if (cause.holder.example == kNone) continue;
    const std::vector<int64_t> reach =
        ReachOf(cause.holder.example, snapshot, holders, cause_of_holder);
    for (size_t larger = 0; larger < i; ++larger) {
      const Holder& holder = causes[larger].holder;
      if (2 * reach[larger] * std::max<int64_t>(1, holder.items) < holder.growth.bytes()) continue;
      Absorb(causes[larger], cause);
      causes[larger].others.insert(causes[larger].others.begin(), cause.others.begin(),
                                   cause.others.end());
      causes[larger].others.insert(causes[larger].others.begin(), cause.holder);
      causes.erase(causes.begin() + static_cast<ptrdiff_t>(i));
      break;
    }
  }
}

}  // namespace

std::vector<Cause> GroupIntoCauses(const PathTree& final, const Classes& classes,
                                   const Holders& holders) {
  std::vector<Cause> causes = GroupAlike(final, classes, holders);
  std::erase_if(causes, [](const Cause& cause) { return cause.holder.growth.bytes() <= 0; });
  SortBySize(causes);
  causes.resize(std::min(causes.size(), kCandidates));
  MergeSharers(final.snapshot(), holders, causes);
  SortBySize(causes);

  // Bytes say little about listeners and DOM nodes, which have budgets of their own.
  const int64_t least = causes.empty() ? 0 : causes[0].holder.growth.bytes() / 100;
  std::erase_if(causes, [&](const Cause& cause) {
    const Amount& growth = cause.holder.growth;
    return growth.bytes() < least && growth.dom_nodes <= 0 && growth.listeners <= 0;
  });
  causes.resize(std::min(causes.size(), kCausesAtMost));
  return causes;
}

}  // namespace leakfarm::heap
