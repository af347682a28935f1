#pragma once

#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

// What a node is to the person who reads a retainer path.
enum class Role : uint8_t {
  // V8's or Blink's own: a backing store, a hidden class, compiled code.
  kInternal,
  // Internal too, but its edges are the program's variables.
  kScope,
  kListener,
  kTimer,
  kBufferData,
  // From here on, the program's own objects.
  kValue,
  kDomNode,
  kDetachedDomNode,
};

inline bool IsVisible(Role role) { return role >= Role::kValue; }
inline bool IsDomNode(Role role) { return role >= Role::kDomNode; }

// By node.
Column<Role> RolesOf(const Snapshot& snapshot);

}  // namespace leakfarm::heap
