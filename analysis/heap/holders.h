#pragma once

#include <vector>

#include "analysis/heap/matching.h"
#include "analysis/heap/paths.h"

namespace leakfarm::heap {

// Growth by what a run measures. Blink's own bookkeeping is in none of these.
struct Amount {
  int64_t js_bytes = 0;
  int64_t buffer_bytes = 0;
  int64_t dom_bytes = 0;
  int64_t dom_nodes = 0;
  int64_t listeners = 0;

  int64_t bytes() const { return js_bytes + buffer_bytes + dom_bytes; }
  Amount& operator+=(const Amount& other);
};

// A place in the final snapshot at which growth collects.
struct Holder {
  // An object or scope that was in the baseline too, or the root.
  NodeIndex owner = kRoot;
  // Its variable or property that holds the growth. Empty if the owner as a whole gains entries.
  absl::string_view label;
  // kListener or kTimer if the owner holds it through one.
  Role via = Role::kInternal;
  // What is new under it, less what has gone.
  Amount growth;
  // How many new objects it holds directly, and a typical one (kNone for a list of numbers).
  int64_t items = 0;
  NodeIndex example = kNone;
};

struct Holders {
  std::vector<Holder> all;
  // By node of the final snapshot: the position in `all` plus 1 if it is new, and else 0.
  Column<uint32_t> of_node;
  // By node: the bytes of a new node with the new nodes below it in the path tree.
  Column<int64_t> new_bytes;
};

// Puts each object that has come, gone or changed size down to the nearest object above it that
// survived. So an array that survived and grew is found, which a diff by class cannot see.
Holders FindHolders(const PathTree& baseline, const PathTree& final, const Matching& matching);

}  // namespace leakfarm::heap
