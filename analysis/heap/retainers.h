#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "analysis/heap/snapshot.h"
#include "proto/heap.pb.h"

namespace leakfarm::heap {

// With neither a class nor an id, it asks for the objects at which most memory collects.
struct RetainerQuery {
  std::string class_name;
  std::optional<uint32_t> id;
  size_t at_most = 10;
};

// What keeps objects alive. InvalidArgument if there is no such class or id.
absl::StatusOr<v1::HeapRetainers> FindRetainers(const Snapshot& snapshot,
                                                const RetainerQuery& query);

}  // namespace leakfarm::heap
