#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

// Past these, a snapshot is refused.
inline constexpr uint64_t kMaxNodes = 500'000'000;
inline constexpr uint64_t kMaxEdges = 4'000'000'000;

// The fields of one kind of record, which differ between versions of V8.
class Layout {
 public:
  Layout() = default;
  Layout(std::string kind, std::vector<std::string> fields)
      : kind_(std::move(kind)), fields_(std::move(fields)) {}

  size_t size() const { return fields_.size(); }
  bool Has(const std::string& field) const;
  // Throws Malformed if there is no such field.
  size_t operator[](const std::string& field) const;

 private:
  std::string kind_;
  std::vector<std::string> fields_;
};

// A file's "snapshot" object.
struct Header {
  // Throws Malformed.
  static Header Parse(const std::string& json);

  size_t node_count = 0;
  size_t edge_count = 0;
  size_t trace_function_count = 0;
  uint64_t extra_native_bytes = 0;
  Layout node, edge, location, trace_function, trace_node;
  // Ours, by the file's numbers for them.
  std::vector<NodeType> node_types;
  std::vector<EdgeType> edge_types;
  // By NodeType.
  std::vector<std::string> node_type_names;
};

}  // namespace leakfarm::heap
