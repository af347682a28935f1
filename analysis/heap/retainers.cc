#include "analysis/heap/retainers.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_format.h"
#include "analysis/heap/dominators.h"
#include "analysis/heap/parallel.h"
#include "analysis/heap/paths.h"
#include "analysis/heap/shallow_sizes.h"

namespace leakfarm::heap {
namespace {

struct Group {
  uint32_t count = 0;
  uint64_t retained = 0;
  uint32_t largest = 0;
};

// By rank: whether memory collects at the node. Its owners only pass one child's size on.
std::vector<bool> CollectionPoints(const DominatorTree& tree, const Column<uint64_t>& retained,
                                   const PathTree& paths) {
  std::vector<bool> collects(retained.size());
  Column<uint64_t> heaviest_below(retained.size());
  for (size_t rank = retained.size() - 1; rank > 0; --rank) {
    const bool visible = IsVisible(paths.role(tree.node[rank]));
    collects[rank] = visible && 10 * heaviest_below[rank] < 7 * retained[rank];
    uint64_t& above = heaviest_below[tree.parent[rank]];
    above = std::max(above, visible ? retained[rank] : heaviest_below[rank]);
  }
  return collects;
}

// Objects are held alike if they have one class and the last two hops to them read the same.
size_t LikenessOf(NodeIndex node, const PathTree& paths, const Classes& classes) {
  const PathTree::Hop last = paths.HopTo(node), before = paths.HopTo(last.from);
  return absl::HashOf(classes.of_node[node], last.label, classes.of_node[last.from], before.label);
}

}  // namespace

absl::StatusOr<v1::HeapRetainers> FindRetainers(const Snapshot& snapshot,
                                                const RetainerQuery& query) {
  auto pending_tree = Meanwhile([&] { return BuildDominatorTree(snapshot, WeakPairs(snapshot)); });
  const PathTree paths(snapshot);
  const Shapes shapes(snapshot);
  const Classes classes = Classify(snapshot, shapes, shapes.InferInterfaces());
  const Column<uint32_t> sizes = ShallowSizes(snapshot);
  const DominatorTree tree = pending_tree.get();
  const Column<uint64_t> retained = RetainedSizes(tree, sizes);

  std::vector<Group> groups;
  if (query.class_name.empty()) {
    const std::vector<bool> collects = CollectionPoints(tree, retained, paths);
    for (uint32_t rank = 0; rank < retained.size(); ++rank) {
      if (query.id ? snapshot.id[tree.node[rank]] == *query.id : collects[rank])
        groups.push_back({1, retained[rank], rank});
    }
    if (query.id && groups.empty())
      return absl::InvalidArgumentError(absl::StrFormat("there is no object @%d", *query.id));
  } else {
    absl::flat_hash_map<size_t, size_t> positions;
    // By rank: whether the node or one of its dominators is a member, whose size then includes it.
    std::vector<bool> counted(retained.size());
    for (uint32_t rank = 1; rank < retained.size(); ++rank) {
      const NodeIndex node = tree.node[rank];
      const bool member = sizes[node] > 0 && classes.NameOf(node) == query.class_name;
      counted[rank] = member || counted[tree.parent[rank]];
      if (!member) continue;
      const auto [entry, is_new] =
          positions.try_emplace(LikenessOf(node, paths, classes), groups.size());
      Group& group = is_new ? groups.emplace_back(Group{.largest = rank}) : groups[entry->second];
      ++group.count;
      if (!counted[tree.parent[rank]]) group.retained += retained[rank];
      if (retained[rank] > retained[group.largest]) group.largest = rank;
    }
    if (groups.empty()) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "there is no class \"%s\"; `leakfarm heap summary` lists them", query.class_name));
    }
  }

  const auto shown =
      groups.begin() + static_cast<ptrdiff_t>(std::min(groups.size(), query.at_most));
  std::ranges::partial_sort(groups, shown, std::greater(), [](const Group& group) {
    return std::pair(group.retained, group.count);
  });
  v1::HeapRetainers result;
  for (const Group& group : std::ranges::subrange(groups.begin(), shown)) {
    v1::HeapRetainers::Group& row = *result.add_groups();
    row.set_count(group.count);
    row.set_retained_size(static_cast<double>(group.retained));
    row.set_id(snapshot.id[tree.node[group.largest]]);
    for (v1::PathStep& step : paths.PathTo(tree.node[group.largest], classes))
      *row.add_path() = std::move(step);
  }
  return result;
}

}  // namespace leakfarm::heap
