#include "analysis/heap/dominators.h"

#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analysis/heap/synthetic_heap.h"
#include "gtest/gtest.h"

namespace leakfarm::heap {
namespace {

using Graph = std::vector<std::vector<int>>;

std::set<int> Reach(const Graph& graph, int from, int without = -1) {
  std::set<int> reached;
  for (std::vector<int> pending = {from}; !pending.empty();) {
    const int node = pending.back();
    pending.pop_back();
    if (node != without && reached.insert(node).second)
      pending.insert(pending.end(), graph[node].begin(), graph[node].end());
  }
  return reached;
}

// DevTools' rules, read off the heap as plainly as possible.
Graph CountingEdges(const SyntheticHeap& heap) {
  Graph strong(heap.objects.size()), counting(heap.objects.size());
  for (size_t from = 0; from < strong.size(); ++from) {
    for (const auto& edge : heap.objects[from].references) {
      if (edge.type != "weak") strong[from].push_back(edge.to);
    }
  }
  const std::set<int> page = Reach(strong, 1);
  std::set<int> retained = {0};
  for (int from = 0; from < std::ssize(strong); ++from) {
    for (const auto& edge : heap.objects[from].references) {
      const bool from_table =
          absl::EndsWith(edge.name, absl::StrCat("(table @", heap.objects[from].id, ")"));
      const bool into_page = !page.contains(from) && page.contains(edge.to);
      if (edge.type == "weak" || edge.to == from || from_table ||
          (from != 0 && (edge.type == "shortcut" || into_page)))
        continue;
      counting[from].push_back(edge.to);
      retained.insert(edge.to);
    }
  }
  for (int node = 0; node < std::ssize(strong); ++node) {
    if (!retained.contains(node)) counting[0].push_back(node);
  }
  const std::set<int> reached = Reach(counting, 0);
  for (int node = 0; node < std::ssize(strong); ++node) {
    if (reached.contains(node)) continue;
    counting[node].clear();
    counting[0].push_back(node);
  }
  return counting;
}

TEST(Dominators, AreWhatEveryPathPassesThrough) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1500; ++trial) {
    const SyntheticHeap heap = SyntheticHeap::Random(random, 4 + trial % 60);
    const Snapshot snapshot = heap.Parsed();
    const Graph graph = CountingEdges(heap);
    const DominatorTree tree = BuildDominatorTree(snapshot, WeakPairs(snapshot));
    const Column<uint64_t> retained = RetainedSizes(tree, snapshot.self_size);
    for (uint32_t rank = 1; rank < graph.size(); ++rank) {
      const std::set<int> survivors = Reach(graph, 0, static_cast<int>(tree.node[rank]));
      uint64_t freed = 0;
      for (uint32_t other = 0; other < graph.size(); ++other) {
        uint32_t above = other;
        while (above > rank) above = tree.parent[above];
        const bool dies = !survivors.contains(static_cast<int>(tree.node[other]));
        ASSERT_EQ(above == rank, dies) << heap.Text();
        if (dies) freed += snapshot.self_size[tree.node[other]];
      }
      ASSERT_EQ(retained[rank], freed);
    }
  }
}

}  // namespace
}  // namespace leakfarm::heap
