#pragma once

#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

// Each node's shallow size as DevTools shows it. In a snapshot with user roots, an engine's store
// that belongs to one object alone counts as part of that object.
Column<uint32_t> ShallowSizes(const Snapshot& snapshot);

}  // namespace leakfarm::heap
