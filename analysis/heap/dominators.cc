#include "analysis/heap/dominators.h"

#include <algorithm>
#include <vector>

#include "analysis/heap/parallel.h"
#include "analysis/heap/roots.h"

namespace leakfarm::heap {
namespace {

// A node's mark during the search is 0, or its rank plus this.
constexpr uint32_t kRanked = 1;

// The Semi-NCA algorithm, without recursion and without a reversed copy of the graph.
class Builder {
 public:
  Builder(const Snapshot& snapshot, const WeakPairs& pairs)
      : snapshot_(snapshot), pairs_(pairs), count_(snapshot.node_count()) {}

  DominatorTree Build() && {
    MarkPageOwned();
    Search(kRoot, 0);
    if (ranked_ < count_) AdoptUnreached();
    marks_ = {};
    stack_ = {};
    FindSemidominators();
    late_edges_ = {};
    first_late_ = {};
    FindDominators();
    return std::move(tree_);
  }

 private:
  struct Frame {
    uint32_t rank;
    EdgeIndex next_edge;
  };
  // An edge to a lower rank, in a list of those with one target. Index 0 ends a list.
  struct LateEdge {
    uint32_t from;
    uint32_t next;
  };

  void MarkPageOwned() {
    std::vector<NodeIndex> pending;
    const auto own = [&](NodeIndex node) {
      if (page_owned_[node]) return;
      page_owned_[node] = true;
      pending.push_back(node);
    };
    for (const EdgeIndex index : snapshot_.EdgesOf(kRoot)) {
      const Edge edge = snapshot_.edges[index];
      if (edge.type() == EdgeType::kShortcut ||
          (edge.type() == EdgeType::kElement && IsDomTreesRoot(snapshot_, edge.to()))) {
        own(edge.to());
      }
    }
    while (!pending.empty()) {
      const NodeIndex node = pending.back();
      pending.pop_back();
      for (const EdgeIndex index : snapshot_.EdgesOf(node)) {
        if (snapshot_.edges[index].type() != EdgeType::kWeak) own(snapshot_.edges[index].to());
      }
    }
  }

  bool Counts(NodeIndex from, Edge edge) const {
    if (edge.type() == EdgeType::kWeak || edge.to() == from || pairs_.IsTableEdge(snapshot_, from, edge)) {
      return false;
    }
    if (from == kRoot) return true;
    return edge.type() != EdgeType::kShortcut && (page_owned_[from] || !page_owned_[edge.to()]);
  }

  uint32_t Rank(NodeIndex node, uint32_t parent) {
    const uint32_t rank = ranked_++;
    marks_[node] = kRanked + rank;
    tree_.node[rank] = node;
    tree_.parent[rank] = semi_[rank] = parent;
    return rank;
  }

  void NoteEdge(uint32_t from, uint32_t to) {
    if (from < to) {
      semi_[to] = std::min(semi_[to], from);
    } else if (semi_[to] > 0) {
      late_edges_[++late_count_] = {from, first_late_[to]};
      first_late_[to] = late_count_;
    }
  }

  void Search(NodeIndex start, uint32_t parent) {
    size_t depth = 0;
    stack_[depth++] = {Rank(start, parent), snapshot_.first_edge[start]};
    while (depth > 0) {
      auto [rank, index] = stack_[--depth];
      NodeIndex node = tree_.node[rank];
      for (EdgeIndex end = snapshot_.first_edge[node + 1]; index < end;) {
        const Edge edge = snapshot_.edges[index++];
        if (!Counts(node, edge)) continue;
        if (const uint32_t mark = marks_[edge.to()]; mark >= kRanked) {
          NoteEdge(rank, mark - kRanked);
          continue;
        }
        if (index < end) stack_[depth++] = {rank, index};
        node = edge.to();
        rank = Rank(node, rank);
        index = snapshot_.first_edge[node];
        end = snapshot_.first_edge[node + 1];
      }
    }
  }

  template <typename Visit>
  void ForEachCountingEdge(const std::vector<NodeIndex>& nodes, Visit visit) const {
    for (const NodeIndex node : nodes) {
      for (const EdgeIndex index : snapshot_.EdgesOf(node)) {
        if (Counts(node, snapshot_.edges[index])) visit(node, snapshot_.edges[index].to());
      }
    }
  }

  // First the subgraphs of the nodes that nothing retains, then the rest one by one.
  void AdoptUnreached() {
    std::vector<NodeIndex> unreached;
    for (NodeIndex node = 0; node < count_; ++node) {
      if (marks_[node] < kRanked) unreached.push_back(node);
    }
    std::vector<bool> retained(count_);
    ForEachCountingEdge(unreached, [&](NodeIndex, NodeIndex to) { retained[to] = true; });
    for (const NodeIndex node : unreached) {
      if (!retained[node]) Search(node, 0);
    }
    std::erase_if(unreached, [&](NodeIndex node) { return marks_[node] >= kRanked; });
    for (const NodeIndex node : unreached) Rank(node, 0);
    ForEachCountingEdge(unreached, [&](NodeIndex from, NodeIndex to) {
      NoteEdge(marks_[from] - kRanked, marks_[to] - kRanked);
    });
  }

  void FindSemidominators() {
    // The ranks above the one at hand form a forest, whose paths are shortened as they are walked.
    struct Link {
      uint32_t ancestor;
      // The lowest semidominator on the way there.
      uint32_t lowest;
    };
    Column<Link> links(count_);
    std::vector<uint32_t> path;
    for (uint32_t rank = count_ - 1; rank > 0; --rank) {
      uint32_t semi = semi_[rank];
      for (uint32_t late = first_late_[rank]; late != 0 && semi > 0; late = late_edges_[late].next) {
        uint32_t at = late_edges_[late].from;
        for (; links[at].ancestor > rank; at = links[at].ancestor) path.push_back(at);
        Link top = links[at];
        for (; !path.empty(); path.pop_back()) {
          top.lowest = std::min(top.lowest, links[path.back()].lowest);
          links[path.back()] = top;
        }
        semi = std::min(semi, top.lowest);
      }
      semi_[rank] = semi;
      links[rank] = {tree_.parent[rank], semi};
    }
  }

  // A node's dominator is the nearest of its parent's that is not below its semidominator. Skips of
  // 1, 3, 7, 15... levels find that quickly at the end of a long list too.
  void FindDominators() {
    struct Skip {
      uint32_t to;
      uint32_t length;
    };
    Column<Skip> skips(count_);
    for (uint32_t rank = 1; rank < count_; ++rank) {
      uint32_t above = tree_.parent[rank];
      while (above > semi_[rank]) {
        above = skips[above].to >= semi_[rank] ? skips[above].to : tree_.parent[above];
      }
      tree_.parent[rank] = above;
      const Skip first = skips[above], second = skips[first.to];
      skips[rank] = first.length == second.length ? Skip{second.to, 2 * first.length + 1} : Skip{above, 1};
    }
  }

  const Snapshot& snapshot_;
  const WeakPairs& pairs_;
  const uint32_t count_;
  uint32_t ranked_ = 0;
  uint32_t late_count_ = 0;
  // By node.
  std::vector<bool> page_owned_ = std::vector<bool>(count_);
  Column<uint32_t> marks_{count_};
  // By rank.
  DominatorTree tree_ = {Column<NodeIndex>(count_), Column<uint32_t>(count_)};
  Column<uint32_t> semi_{count_};
  Column<uint32_t> first_late_{count_};
  Column<Frame> stack_{count_};
  Column<LateEdge> late_edges_{snapshot_.edges.size() + 1};
};

}  // namespace

DominatorTree BuildDominatorTree(const Snapshot& snapshot, const WeakPairs& pairs) {
  return Builder(snapshot, pairs).Build();
}

Column<uint64_t> RetainedSizes(const DominatorTree& tree, const Column<uint32_t>& sizes) {
  Column<uint64_t> retained(sizes.size());
  InPieces(sizes.size(), [&](size_t begin, size_t end) {
    for (size_t rank = begin; rank < end; ++rank) retained[rank] = sizes[tree.node[rank]];
  });
  for (size_t rank = sizes.size() - 1; rank > 0; --rank) retained[tree.parent[rank]] += retained[rank];
  return retained;
}

}  // namespace leakfarm::heap
