#include "analysis/heap/summary.h"

#include <algorithm>

#include "analysis/heap/distances.h"
#include "analysis/heap/parallel.h"
#include "analysis/heap/shallow_sizes.h"
#include "analysis/text.h"

namespace leakfarm::heap {
namespace {

// The ranks in the order of a depth-first walk of the dominator tree, each with its subtree's size.
struct Subtree {
  uint32_t rank;
  uint32_t size;
};
Column<Subtree> InTreeOrder(const DominatorTree& tree) {
  const size_t count = tree.node.size();
  // First the count of descendants, and once the node is placed, where its next child goes.
  Column<uint32_t> cursor(count);
  for (size_t rank = count - 1; rank > 0; --rank) cursor[tree.parent[rank]] += cursor[rank] + 1;
  Column<Subtree> order(count);
  order[0] = {0, std::exchange(cursor[0], 1) + 1};
  for (uint32_t rank = 1; rank < count; ++rank) {
    const uint32_t size = cursor[rank] + 1;
    const uint32_t position =
        std::exchange(cursor[tree.parent[rank]], cursor[tree.parent[rank]] + size);
    order[position] = {rank, size};
    cursor[rank] = position + 1;
  }
  return order;
}

std::vector<int32_t> NearestByClass(const Snapshot& snapshot, const WeakPairs& pairs,
                                    const Classes& classes, const Column<uint32_t>& sizes) {
  const Column<int32_t> distances = Distances(snapshot, pairs);
  std::vector<int32_t> nearest(classes.all.size(), INT32_MAX);
  for (NodeIndex node = 0; node < snapshot.node_count(); ++node) {
    int32_t& distance = nearest[classes.of_node[node]];
    if (sizes[node] > 0) distance = std::min(distance, distances[node]);
  }
  return nearest;
}

}  // namespace

std::vector<ClassTotal> TotalByClass(const Classes& classes, const Column<uint32_t>& sizes,
                                     const DominatorTree& tree, const Column<uint64_t>& retained) {
  std::vector<ClassTotal> totals(classes.all.size());
  // The position in the walk up to which a member of the class dominates everything.
  std::vector<size_t> covered_until(classes.all.size());
  const Column<Subtree> order = InTreeOrder(tree);
  for (size_t position = 0; position < order.size(); ++position) {
    const NodeIndex node = tree.node[order[position].rank];
    if (sizes[node] == 0) continue;
    const ClassIndex index = classes.of_node[node];
    ++totals[index].count;
    totals[index].shallow_size += sizes[node];
    if (position < covered_until[index]) continue;
    totals[index].retained_size += retained[order[position].rank];
    covered_until[index] = position + order[position].size;
  }
  return totals;
}

v1::HeapSummary Summarize(Snapshot snapshot) {
  const WeakPairs pairs(snapshot);
  auto pending_tree = Meanwhile([&] { return BuildDominatorTree(snapshot, pairs); });
  auto pending_sizes = Meanwhile([&] { return ShallowSizes(snapshot); });
  const Classes classes = [&] {
    const Shapes shapes(snapshot);
    return Classify(snapshot, shapes, shapes.InferInterfaces());
  }();
  snapshot.locations = {};
  const Column<uint32_t> sizes = pending_sizes.get();
  snapshot.self_size = {};
  auto pending_nearest = Meanwhile([&] { return NearestByClass(snapshot, pairs, classes, sizes); });
  const DominatorTree tree = pending_tree.get();
  const Column<uint64_t> retained = RetainedSizes(tree, sizes);
  const std::vector<ClassTotal> totals = TotalByClass(classes, sizes, tree, retained);
  const std::vector<int32_t> nearest = pending_nearest.get();

  v1::HeapSummary summary;
  summary.set_total_size(static_cast<double>(retained[0] + snapshot.extra_native_bytes));
  summary.set_node_count(snapshot.node_count());
  for (ClassIndex index = 0; index < totals.size(); ++index) {
    if (totals[index].count == 0) continue;
    v1::HeapSummary::Class& row = *summary.add_classes();
    row.set_name(ValidUtf8(classes.all[index].name));
    row.set_location(classes.all[index].Location());
    row.set_count(totals[index].count);
    row.set_shallow_size(static_cast<double>(totals[index].shallow_size));
    row.set_retained_size(static_cast<double>(totals[index].retained_size));
    row.set_distance(nearest[index]);
  }
  std::stable_sort(
      summary.mutable_classes()->pointer_begin(), summary.mutable_classes()->pointer_end(),
      [](const auto* a, const auto* b) { return a->retained_size() > b->retained_size(); });
  return summary;
}

}  // namespace leakfarm::heap
