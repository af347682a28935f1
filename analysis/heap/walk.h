#pragma once

#include <vector>

#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

// A breadth-first search over the edges that are not weak.
class Walk {
 public:
  explicit Walk(const Snapshot& snapshot)
      : snapshot_(snapshot), reached_(snapshot.node_count()), queue_(snapshot.node_count()) {}

  bool Reached(NodeIndex node) const { return reached_[node]; }

  void Add(NodeIndex node) {
    if (reached_[node]) return;
    reached_[node] = true;
    queue_[size_++] = node;
  }

  // Goes on from what has been added. An edge to a new node is taken if `follow(from, edge index)`.
  template <typename Follow>
  void Run(const Follow& follow) {
    for (; done_ < size_; ++done_) {
      // The queue says which memory is needed next, which the processor cannot guess.
      if (done_ + 16 < size_) {
        __builtin_prefetch(&snapshot_.first_edge[queue_[done_ + 16]]);
        const Edge* soon = snapshot_.edges.data() + snapshot_.first_edge[queue_[done_ + 8]];
        __builtin_prefetch(soon);
        __builtin_prefetch(soon + 8);
      }
      const NodeIndex node = queue_[done_];
      for (const EdgeIndex index : snapshot_.EdgesOf(node)) {
        const Edge edge = snapshot_.edges[index];
        if (!reached_[edge.to()] && edge.type() != EdgeType::kWeak && follow(node, index))
          Add(edge.to());
      }
    }
  }

  // The nodes in the order that they were reached.
  Column<NodeIndex> TakeOrder() && {
    queue_.Truncate(size_);
    return std::move(queue_);
  }

 private:
  const Snapshot& snapshot_;
  std::vector<bool> reached_;
  Column<NodeIndex> queue_;
  size_t size_ = 0;
  size_t done_ = 0;
};

}  // namespace leakfarm::heap
