#include "analysis/heap/dominators.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "analysis/heap/parallel.h"
#include "analysis/heap/roots.h"

namespace leakfarm::heap {
namespace {

// The Semi-NCA algorithm, without recursion and without a reversed copy of the whole graph.
class Builder {
 public:
  Builder(const Snapshot& snapshot, const WeakPairs& pairs)
      : snapshot_(snapshot), pairs_(pairs), count_(snapshot.node_count()) {}

  DominatorTree Build() && {
    SearchFromRoot();
    if (ranked_ < count_) AdoptUnreached();
    stack_ = {};
    FindSemidominators(GatherLateEdges());
    FindDominators();
    return std::move(tree_);
  }

 private:
  // A node's mark is kUnseen, or its rank plus kRanked.
  static constexpr uint32_t kUnseen = 0, kRanked = 1;

  struct Frame {
    uint32_t rank;
    EdgeIndex next_edge;
  };

  bool IsOfPage(NodeIndex node) const {
    return (marks_[node] != kUnseen && marks_[node] - kRanked < page_ranks_) || rest_of_page_[node];
  }

  bool IsStrong(NodeIndex from, Edge edge) const {
    return edge.type() != EdgeType::kWeak && edge.type() != EdgeType::kShortcut &&
           edge.to() != from && !pairs_.IsTableEdge(snapshot_, from, edge);
  }

  // The engine's references to what the page owns do not count, so that the page is what retains
  // it.
  bool Counts(NodeIndex from, Edge edge) const {
    return IsStrong(from, edge) && (!IsOfPage(edge.to()) || IsOfPage(from));
  }

  // What the page owns is searched first, which saves a pass to find it.
  void SearchFromRoot() {
    Rank(kRoot, 0);
    std::vector<NodeIndex> by_other_edges;
    const auto within_page = [&](NodeIndex from, Edge edge) {
      if (IsStrong(from, edge)) return true;
      if (edge.type() != EdgeType::kWeak && marks_[edge.to()] == kUnseen)
        by_other_edges.push_back(edge.to());
      return false;
    };
    for (const EdgeIndex index : snapshot_.EdgesOf(kRoot)) {
      const Edge edge = snapshot_.edges[index];
      if (edge.type() == EdgeType::kShortcut ||
          (edge.type() == EdgeType::kElement && IsDomTreesRoot(snapshot_, edge.to()))) {
        SearchFrom(edge.to(), within_page);
      }
    }
    page_ranks_ = ranked_;
    MarkRestOfPage(std::move(by_other_edges));
    for (const EdgeIndex index : snapshot_.EdgesOf(kRoot)) {
      const Edge edge = snapshot_.edges[index];
      if (edge.type() == EdgeType::kWeak) continue;
      if (page_ranks_ == 1) {
        SearchFrom(edge.to(), [this](NodeIndex from, Edge next) { return IsStrong(from, next); });
      } else {
        SearchFrom(edge.to(), [this](NodeIndex from, Edge next) { return Counts(from, next); });
      }
    }
  }

  // The page also owns what it reaches through shortcuts and WeakMaps' tables.
  void MarkRestOfPage(std::vector<NodeIndex> pending) {
    while (!pending.empty()) {
      const NodeIndex node = pending.back();
      pending.pop_back();
      if (marks_[node] != kUnseen || rest_of_page_[node]) continue;
      rest_of_page_[node] = true;
      for (const EdgeIndex index : snapshot_.EdgesOf(node)) {
        if (snapshot_.edges[index].type() != EdgeType::kWeak)
          pending.push_back(snapshot_.edges[index].to());
      }
    }
  }

  uint32_t Rank(NodeIndex node, uint32_t parent) {
    const uint32_t rank = ranked_++;
    marks_[node] = kRanked + rank;
    tree_.node[rank] = node;
    tree_.parent[rank] = semi_[rank] = parent;
    return rank;
  }

  // An edge from a lower rank settles at once. A late one, from a higher rank, is kept for later.
  void NoteEdge(uint32_t from, uint32_t to, EdgeIndex index) {
    if (from < to) {
      semi_[to] = std::min(semi_[to], from);
    } else if (to != 0) {
      is_late_[index / 64] |= uint64_t{1} << index % 64;
      ++late_ends_[to];
    }
  }

  // Searches from a child of the root, along the edges that `counts`.
  template <typename Test>
  void SearchFrom(NodeIndex start, const Test& counts) {
    if (marks_[start] != kUnseen) {
      semi_[marks_[start] - kRanked] = 0;
      return;
    }
    size_t depth = 0;
    stack_[depth++] = {Rank(start, 0), snapshot_.first_edge[start]};
    while (depth > 0) {
      auto [rank, index] = stack_[--depth];
      NodeIndex node = tree_.node[rank];
      for (EdgeIndex end = snapshot_.first_edge[node + 1]; index < end;) {
        const Edge edge = snapshot_.edges[index++];
        if (!counts(node, edge)) continue;
        if (const uint32_t mark = marks_[edge.to()]; mark != kUnseen) {
          NoteEdge(rank, mark - kRanked, index - 1);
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

  // First the subgraphs of the nodes that nothing retains. What is left hangs from the root one by
  // one, and retains nothing.
  void AdoptUnreached() {
    const auto counts = [this](NodeIndex from, Edge edge) { return Counts(from, edge); };
    std::vector<bool> retained(count_);
    for (NodeIndex node = 0; node < count_; ++node) {
      if (marks_[node] != kUnseen) continue;
      for (const EdgeIndex index : snapshot_.EdgesOf(node)) {
        if (counts(node, snapshot_.edges[index])) retained[snapshot_.edges[index].to()] = true;
      }
    }
    for (NodeIndex node = 0; node < count_; ++node) {
      if (marks_[node] == kUnseen && !retained[node]) SearchFrom(node, counts);
    }
    for (NodeIndex node = 0; node < count_; ++node) {
      if (marks_[node] == kUnseen) Rank(node, 0);
    }
  }

  // The late edges' sources, grouped by their targets. A rank's group ends at `late_ends_`.
  Column<uint32_t> GatherLateEdges() {
    uint32_t total = 0;
    for (uint32_t& cursor : late_ends_) total += std::exchange(cursor, total);
    Column<uint32_t> sources(total);
    NodeIndex node = 0;
    for (size_t word = 0; word < is_late_.size(); ++word) {
      for (uint64_t bits = is_late_[word]; bits != 0; bits &= bits - 1) {
        const size_t index = 64 * word + std::countr_zero(bits);
        while (snapshot_.first_edge[node + 1] <= index) ++node;
        sources[late_ends_[marks_[snapshot_.edges[index].to()] - kRanked]++] =
            marks_[node] - kRanked;
      }
    }
    marks_ = {};
    is_late_ = {};
    return sources;
  }

  void FindSemidominators(const Column<uint32_t>& late_sources) {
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
      for (uint32_t late = late_ends_[rank]; late > late_ends_[rank - 1] && semi > 0;) {
        uint32_t at = late_sources[--late];
        if (late >= 16) __builtin_prefetch(&links[late_sources[late - 16]]);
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
    late_ends_ = {};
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
      skips[rank] =
          first.length == second.length ? Skip{second.to, 2 * first.length + 1} : Skip{above, 1};
    }
  }

  const Snapshot& snapshot_;
  const WeakPairs& pairs_;
  const uint32_t count_;
  uint32_t ranked_ = 0;
  // The page owns the ranks below this, and the nodes in `rest_of_page_`.
  uint32_t page_ranks_ = 0;
  // By node.
  std::vector<bool> rest_of_page_ = std::vector<bool>(count_);
  Column<uint32_t> marks_{count_};
  // By rank.
  DominatorTree tree_ = {Column<NodeIndex>(count_), Column<uint32_t>(count_)};
  Column<uint32_t> semi_{count_};
  Column<uint32_t> late_ends_{count_};
  Column<Frame> stack_{count_, Backing::kAsTouched};
  // A bit for each edge.
  Column<uint64_t> is_late_{snapshot_.edges.size() / 64 + 1};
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
  for (size_t rank = sizes.size() - 1; rank > 0; --rank)
    retained[tree.parent[rank]] += retained[rank];
  return retained;
}

}  // namespace leakfarm::heap
