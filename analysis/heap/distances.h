#pragma once

#include "analysis/heap/snapshot.h"
#include "analysis/heap/weak_pairs.h"

namespace leakfarm::heap {

// DevTools' values for what only the engine reaches, and for what nothing does.
inline constexpr int32_t kSystemDistance = 100'000'000;
inline constexpr int32_t kUnreached = -5;

// Each node's distance as DevTools shows it: from the user roots at 1, and else from the root.
Column<int32_t> Distances(const Snapshot& snapshot, const WeakPairs& pairs);

}  // namespace leakfarm::heap
