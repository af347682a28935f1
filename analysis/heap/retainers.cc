#include "analysis/heap/retainers.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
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
  // A rank.
  uint32_t largest = 0;
};

// The objects at which memory collects. Their owners only pass one child's size on.
std::vector<Group> CollectionPoints(const DominatorTree& tree, const Column<uint64_t>& retained,
                                    const PathTree& paths) {
  std::vector<Group> points;
  Column<uint64_t> heaviest_below(retained.size());
  for (uint32_t rank = retained.size() - 1; rank > 0; --rank) {
    const bool visible = IsVisible(paths.role(tree.node[rank]));
    if (visible && 10 * heaviest_below[rank] < 7 * retained[rank])
      points.push_back({1, retained[rank], rank});
    uint64_t& above = heaviest_below[tree.parent[rank]];
    above = std::max(above, visible ? retained[rank] : heaviest_below[rank]);
  }
  return points;
}

// Objects are held alike if they have one class and the last two hops to them read the same.
size_t LikenessOf(NodeIndex node, const PathTree& paths, const Classes& classes) {
  const PathTree::Hop last = paths.HopTo(node), before = paths.HopTo(last.from);
  return absl::HashOf(classes.of_node[node], last.label, classes.of_node[last.from], before.label);
}

std::vector<Group> GroupMembers(absl::FunctionRef<bool(NodeIndex)> is_member,
                                const DominatorTree& tree, const Column<uint64_t>& retained,
                                const PathTree& paths, const Classes& classes) {
  std::vector<Group> groups;
  absl::flat_hash_map<size_t, size_t> positions;
  // By rank: whether the node or one of its dominators is a member, whose size then includes it.
  std::vector<bool> counted(retained.size());
  for (uint32_t rank = 1; rank < retained.size(); ++rank) {
    const bool member = is_member(tree.node[rank]);
    counted[rank] = member || counted[tree.parent[rank]];
    if (!member) continue;
    const auto [entry, is_new] =
        positions.try_emplace(LikenessOf(tree.node[rank], paths, classes), groups.size());
    Group& group = is_new ? groups.emplace_back(Group{.largest = rank}) : groups[entry->second];
    ++group.count;
    if (!counted[tree.parent[rank]]) group.retained += retained[rank];
    if (retained[rank] > retained[group.largest]) group.largest = rank;
  }
  return groups;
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
  if (!query.class_name.empty()) {
    const auto is_member = [&](NodeIndex node) {
      return sizes[node] > 0 && classes.NameOf(node) == query.class_name;
    };
    groups = GroupMembers(is_member, tree, retained, paths, classes);
    if (groups.empty()) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "there is no class \"%s\"; `leakfarm heap summary` lists them", query.class_name));
    }
  } else if (query.id) {
    const auto* node =
        std::ranges::find(tree.node, *query.id, [&](NodeIndex at) { return snapshot.id[at]; });
    if (node == tree.node.end())
      return absl::InvalidArgumentError(absl::StrFormat("there is no object @%d", *query.id));
    const auto rank = static_cast<uint32_t>(node - tree.node.begin());
    groups.push_back({1, retained[rank], rank});
  } else {
    groups = CollectionPoints(tree, retained, paths);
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
