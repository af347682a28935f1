#pragma once

#include <string>
#include <vector>

#include "analysis/heap/classes.h"
#include "analysis/heap/roles.h"
#include "analysis/heap/weak_pairs.h"
#include "proto/heap.pb.h"

namespace leakfarm::heap {

// For each node, the one retainer path that a person would want to read: the shortest from a global
// object through the program's own references, and only failing that one through the engine's.
// The snapshot outlives it.
class PathTree {
 public:
  static constexpr absl::string_view kEntry = "[]";

  // How a node hangs from the nearest visible node or scope above it.
  struct Hop {
    NodeIndex from = kRoot;
    // The property or variable, kEntry, or empty.
    absl::string_view label;
    // Whether the label is a name that the program chose.
    bool named = false;
    // kListener or kTimer if the hop passes one.
    Role via = Role::kInternal;
  };

  explicit PathTree(const Snapshot& snapshot);

  const Snapshot& snapshot() const { return snapshot_; }
  const WeakPairs& pairs() const { return pairs_; }
  Role role(NodeIndex node) const { return roles_[node]; }
  // The nodes that something retains, each after its parent.
  const Column<NodeIndex>& order() const { return order_; }
  // The root for a node that nothing retains.
  NodeIndex parent(NodeIndex node) const { return steps_[node].parent; }
  bool IsTreeEdge(EdgeIndex edge) const {
    return steps_[snapshot_.edges[edge].to()].edge == edge + 1;
  }
  // Whether a hop can start at the node.
  bool IsAnchor(NodeIndex node) const {
    return node == kRoot || IsVisible(role(node)) || role(node) == Role::kScope;
  }

  Hop HopTo(NodeIndex node) const;

  // The path to `node` without the engine's objects, and with repeated hops folded.
  std::vector<v1::PathStep> PathTo(NodeIndex node, const Classes& classes) const;
  // "Array", "onResize()", `<div id="chart">`.
  std::string Describe(NodeIndex node, const Classes& classes) const;

 private:
  struct Step {
    NodeIndex parent;
    // The edge's index plus 1; 0 for a node that the search began at.
    EdgeIndex edge;
  };

  absl::string_view LabelOf(Step step) const;
  std::string DescribeWeakEntry(NodeIndex value) const;

  const Snapshot& snapshot_;
  const WeakPairs pairs_;
  const Column<Role> roles_;
  Column<Step> steps_;
  Column<NodeIndex> order_;
};

}  // namespace leakfarm::heap
