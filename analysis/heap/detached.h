#pragma once

#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

inline constexpr absl::string_view kDetachedPrefix = "Detached ";

// A node's `detachedness` in the file.
enum class DomState : uint8_t { kUnknown, kAttached, kDetached };

// Spreads the known states through the native nodes, "attached" first, and renames those that end
// up detached.
void NameDetachedNodes(Column<DomState> states, Snapshot& snapshot);

}  // namespace leakfarm::heap
