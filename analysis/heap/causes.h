#pragma once

#include <vector>

#include "analysis/heap/holders.h"

namespace leakfarm::heap {

// The holders that grow for one reason.
struct Cause {
  // The largest of them, with the growth and items of all.
  Holder holder;
  // How many alike holders share the growth, such as one list in each of many rows.
  int alike = 1;
  // Other holders that reach the same objects.
  std::vector<Holder> others;
  // The positions in `Holders::all` of all these.
  std::vector<uint32_t> members;
};

// The few causes that matter, the largest first.
std::vector<Cause> GroupIntoCauses(const PathTree& final, const Classes& classes,
                                   const Holders& holders);

}  // namespace leakfarm::heap
