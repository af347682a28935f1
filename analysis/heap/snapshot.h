#pragma once

#include <cstdint>
#include <ranges>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "analysis/heap/column.h"

namespace leakfarm::heap {

// Positions in a snapshot's columns.
using NodeIndex = uint32_t;
using EdgeIndex = uint32_t;
using StringIndex = uint32_t;
inline constexpr uint32_t kNone = UINT32_MAX;
inline constexpr NodeIndex kRoot = 0;

// The types that some rule names. A file's others follow them; see Snapshot::node_type_names.
enum class NodeType : uint8_t {
  kHidden,
  kArray,
  kString,
  kObject,
  kCode,
  kClosure,
  kRegExp,
  kNative,
  kSynthetic,
  kShape,
};
enum class EdgeType : uint8_t {
  kContext,
  kElement,
  kProperty,
  kInternal,
  kHidden,
  kShortcut,
  kWeak,
  kOther
};

class Edge {
 public:
  static constexpr uint32_t kMaxName = (1 << 29) - 1;

  Edge(EdgeType type, uint32_t name, NodeIndex to)
      : name_and_type_(name << 3 | static_cast<uint32_t>(type)), to_(to) {}

  EdgeType type() const { return static_cast<EdgeType>(name_and_type_ & 7); }
  // Whether `name()` is a number, and not a StringIndex.
  bool is_numbered() const { return type() == EdgeType::kElement || type() == EdgeType::kHidden; }
  uint32_t name() const { return name_and_type_ >> 3; }
  NodeIndex to() const { return to_; }

 private:
  uint32_t name_and_type_;
  NodeIndex to_;
};

// Where a function, or an object's constructor, is. Lines and columns count from 0.
struct Location {
  NodeIndex node;
  uint32_t script;
  uint32_t line;
  uint32_t column;
};

// A function in the allocation traces. Lines and columns count from 1; 0 is unknown.
struct TraceFunction {
  StringIndex name;
  StringIndex script_name;
  uint32_t script;
  uint32_t line;
  uint32_t column;
};

// One frame of an allocation's stack.
struct TraceNode {
  // The caller's trace id, or 0.
  uint32_t parent = 0;
  uint32_t function = kNone;
};

// Strings in UTF-8, though a file's own bytes are not checked.
class StringTable {
 public:
  size_t size() const { return ends_.size() - 1; }
  absl::string_view operator[](StringIndex index) const {
    return {bytes_.data() + ends_[index], ends_[index + 1] - ends_[index]};
  }

  // The next string is whatever is appended to `bytes()` before `EndString()`.
  std::string& bytes() { return bytes_; }
  StringIndex EndString() {
    ends_.push_back(bytes_.size());
    return size() - 1;
  }

 private:
  std::string bytes_;
  std::vector<size_t> ends_ = {0};
};

// A V8 heap snapshot as flat columns. Its node, edge and string indices are all in range.
struct Snapshot {
  size_t node_count() const { return type.size(); }
  auto EdgesOf(NodeIndex node) const {
    return std::views::iota(first_edge[node], first_edge[node + 1]);
  }
  absl::string_view NameOf(NodeIndex node) const { return strings[name[node]]; }
  // Empty for a numbered edge.
  absl::string_view NameOf(const Edge& edge) const {
    return edge.is_numbered() ? "" : strings[edge.name()];
  }
  // Where the node's internal edge of this name leads, or kNone.
  NodeIndex Follow(NodeIndex node, absl::string_view internal_edge) const {
    for (const EdgeIndex index : EdgesOf(node)) {
      const Edge edge = edges[index];
      if (edge.type() == EdgeType::kInternal && NameOf(edge) == internal_edge) return edge.to();
    }
    return kNone;
  }

  // By node.
  Column<NodeType> type;
  // With "Detached " before the name of a DOM node that is not in its document.
  Column<StringIndex> name;
  // The same for one object in all snapshots of a process.
  Column<uint32_t> id;
  Column<uint32_t> self_size;
  // Empty unless allocations were tracked.
  Column<uint32_t> trace_id;
  // Has one more entry, for the end of the last node's edges.
  Column<EdgeIndex> first_edge;

  Column<Edge> edges;
  StringTable strings;
  Column<Location> locations;
  Column<TraceFunction> trace_functions;
  // By trace id. A node's `trace_id` and a frame's `function` may be unknown.
  absl::flat_hash_map<uint32_t, TraceNode> trace_nodes;
  // By NodeType.
  std::vector<std::string> node_type_names;
  uint64_t extra_native_bytes = 0;
};

}  // namespace leakfarm::heap
