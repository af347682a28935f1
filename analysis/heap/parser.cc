#include "analysis/heap/parser.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "absl/numeric/int128.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "analysis/heap/detached.h"
#include "analysis/heap/header.h"
#include "analysis/heap/scanner.h"

namespace leakfarm::heap {
namespace {

constexpr size_t kMaxHeaderBytes = 64 << 10;

// Exact division by a small constant that is known only at run time, as one multiplication.
class Divider {
 public:
  explicit Divider(uint32_t divisor) : reciprocal_(UINT64_MAX / divisor + 1) {}
  uint32_t operator()(uint32_t value) const {
    return absl::Uint128High64(absl::uint128(reciprocal_) * value);
  }

 private:
  uint64_t reciprocal_;
};

// A column of a size that the header claims, and the file may not bear out.
template <typename T>
Column<T> Claimed(size_t size) {
  return Column<T>(size, Backing::kAsTouched);
}

// Throws Malformed.
class Parser {
 public:
  explicit Parser(const ByteSource& source) : scanner_(source) {}

  Snapshot Parse() && {
    ReadHeader();
    std::set<std::string> seen;
    while (!scanner_.Consume("}")) {
      scanner_.Expect(',');
      std::string key;
      scanner_.ReadString(key);
      scanner_.Expect(':');
      if (!seen.insert(key).second) scanner_.Fail("a section is there twice");
      ReadSection(key);
    }
    if (!scanner_.AtEnd()) throw Malformed{"more data follows the snapshot's end"};
    for (const char* needed : {"nodes", "edges", "strings"}) {
      if (!seen.contains(needed)) throw Malformed{absl::StrCat("the snapshot has no ", needed)};
    }
    if (highest_string_ >= snapshot_.strings.size()) {
      throw Malformed{"the snapshot is corrupt: it uses a string that it does not hold"};
    }
    NameDetachedNodes(std::move(dom_states_), snapshot_);
    return std::move(snapshot_);
  }

 private:
  void ReadHeader() {
    scanner_.Consume("\xEF\xBB\xBF");
    if (!scanner_.Consume("{") || !scanner_.Consume(R"("snapshot")")) {
      throw Malformed{R"(this is not a V8 heap snapshot, which starts with {"snapshot":)"};
    }
    scanner_.Expect(':');
    header_ = Header::Parse(scanner_.SkipValue(kMaxHeaderBytes));
    snapshot_.node_type_names = header_.node_type_names;
    snapshot_.extra_native_bytes = header_.extra_native_bytes;
  }

  void ReadSection(const std::string& key) {
    using Reader = void (Parser::*)();
    static const std::map<std::string, Reader> kReaders = {
        {"nodes", &Parser::ReadNodes},
        {"edges", &Parser::ReadEdges},
        {"locations", &Parser::ReadLocations},
        {"trace_function_infos", &Parser::ReadTraceFunctions},
        {"strings", &Parser::ReadStrings},
        {"trace_tree", &Parser::ReadTraceTree}};
    const auto reader = kReaders.find(key);
    scanner_.Enter(reader == kReaders.end() ? "other sections" : key);
    if (reader == kReaders.end()) {
      scanner_.SkipValue();
    } else {
      (this->*reader->second)();
    }
  }

  // Calls `store(index, record)` for each record, from all cores. It returns the highest string
  // index in the record, or kNone if the record is invalid.
  template <typename Store>
  size_t ReadRecords(const Layout& layout, size_t at_most, Store store) {
    const size_t fields = layout.size();
    return scanner_.ReadRecords(
        fields, [&, store](size_t first, std::span<const uint32_t> numbers) {
          const size_t end = first + numbers.size() / fields;
          if (end > at_most) scanner_.Fail("there are more of them than its header counts");
          uint32_t highest = 0;
          const uint32_t* record = numbers.data();
          // A copy, which the compiler knows that no column overlaps.
          const Store local_store = store;
          for (size_t index = first; index < end; ++index, record += fields) {
            highest = std::max(highest, local_store(index, record));
          }
          if (highest > Edge::kMaxName) scanner_.Fail("a type, name or node is out of range");
          const std::lock_guard lock(mutex_);
          highest_string_ = std::max(highest_string_, highest);
        });
  }

  void ExpectCount(size_t found, size_t claimed) const {
    if (found != claimed)
      scanner_.Fail(absl::StrFormat("there are %d, and its header counts %d", found, claimed));
  }

  void ReadNodes() {
    const Layout& layout = header_.node;
    const size_t count = header_.node_count;
    Snapshot& out = snapshot_;
    out.type = Claimed<NodeType>(count);
    for (auto* column : {&out.name, &out.id, &out.self_size}) *column = Claimed<uint32_t>(count);
    out.first_edge = Claimed<EdgeIndex>(count + 1);
    const bool traced = header_.trace_function_count > 0 && layout.Has("trace_node_id");
    if (traced) out.trace_id = Claimed<uint32_t>(count);
    const bool has_states = layout.Has("detachedness");
    if (has_states) dom_states_ = Claimed<DomState>(count);

    const auto store = [&out, states = dom_states_.data(), types = std::span(header_.node_types),
                        type = layout["type"], name = layout["name"], id = layout["id"],
                        size = layout["self_size"], edges = layout["edge_count"],
                        trace = traced ? layout["trace_node_id"] : 0, traced,
                        state = has_states ? layout["detachedness"] : 0](size_t node,
                                                                         const uint32_t* record) {
      if (record[type] >= types.size()) return kNone;
      out.type[node] = types[record[type]];
      out.id[node] = record[id];
      out.self_size[node] = record[size];
      out.first_edge[node + 1] = record[edges];
      if (traced) out.trace_id[node] = record[trace];
      if (states != nullptr && record[state] - 1 < 2)
        states[node] = static_cast<DomState>(record[state]);
      return out.name[node] = record[name];
    };
    ExpectCount(ReadRecords(layout, count, store), count);

    uint64_t edges = 0;
    for (EdgeIndex& first : out.first_edge) first = edges += first;
    if (edges != header_.edge_count)
      scanner_.Fail("they have another number of edges than its header counts");
  }

  // Turns a position in the file's list of numbers into a node, or kNone.
  auto NodeFinder() const {
    const auto fields = static_cast<uint32_t>(header_.node.size());
    return [fields, divide = Divider(fields), count = header_.node_count](uint32_t position) {
      const NodeIndex node = divide(position);
      return node < count && node * fields == position ? node : kNone;
    };
  }

  void ReadEdges() {
    const Layout& layout = header_.edge;
    snapshot_.edges = Claimed<Edge>(header_.edge_count);
    const auto store = [edges = snapshot_.edges.data(), types = std::span(header_.edge_types),
                        node_at = NodeFinder(), type = layout["type"],
                        name = layout["name_or_index"],
                        to = layout["to_node"]](size_t index, const uint32_t* record) {
      const NodeIndex target = node_at(record[to]);
      if (record[type] >= types.size() || target == kNone) return kNone;
      const Edge edge(types[record[type]], std::min(record[name], Edge::kMaxName), target);
      edges[index] = edge;
      return edge.is_numbered() ? 0 : record[name];
    };
    ExpectCount(ReadRecords(layout, header_.edge_count, store), header_.edge_count);
  }

  void ReadLocations() {
    const Layout& layout = header_.location;
    snapshot_.locations = Claimed<Location>(header_.node_count);
    const auto store = [locations = snapshot_.locations.data(), node_at = NodeFinder(),
                        object = layout["object_index"], script = layout["script_id"],
                        line = layout["line"],
                        column = layout["column"]](size_t index, const uint32_t* record) {
      locations[index] = {node_at(record[object]), record[script], record[line], record[column]};
      return locations[index].node == kNone ? kNone : 0;
    };
    snapshot_.locations.Truncate(ReadRecords(layout, header_.node_count, store));
  }

  void ReadTraceFunctions() {
    const Layout& layout = header_.trace_function;
    auto functions = Claimed<TraceFunction>(header_.trace_function_count);
    const auto store = [out = functions.data(), name = layout["name"],
                        script_name = layout["script_name"], script = layout["script_id"],
                        line = layout["line"],
                        column = layout["column"]](size_t index, const uint32_t* record) {
      out[index] = {record[name], record[script_name], record[script], record[line],
                    record[column]};
      return std::max(record[name], record[script_name]);
    };
    functions.Truncate(ReadRecords(layout, functions.size(), store));
    snapshot_.trace_functions = std::move(functions);
  }

  // Each record is some numbers and then the list of its children's records.
  void ReadTraceTree() {
    scanner_.Expect('[');
    if (scanner_.Consume("]")) return;
    const Layout& layout = header_.trace_node;
    const size_t id = layout["id"], function = layout["function_info_index"];
    std::vector<uint32_t> record(layout.size()), open = {0};
    while (!open.empty()) {
      if (scanner_.Consume("]")) {
        open.pop_back();
        if (!open.empty()) scanner_.Consume(",");
        continue;
      }
      for (size_t field = 0; field + 1 < layout.size(); ++field) {
        record[field] = scanner_.ReadNumber();
        scanner_.Expect(',');
      }
      scanner_.Expect('[');
      // Each id once, so that no frame is its own caller.
      if (record[id] == 0 ||
          !snapshot_.trace_nodes.try_emplace(record[id], TraceNode{open.back(), record[function]})
               .second) {
        scanner_.Fail("an id is there twice");
      }
      open.push_back(record[id]);
    }
  }

  void ReadStrings() {
    scanner_.Expect('[');
    if (scanner_.Consume("]")) return;
    do {
      scanner_.ReadString(snapshot_.strings.bytes());
      snapshot_.strings.EndString();
    } while (scanner_.Consume(","));
    scanner_.Expect(']');
  }

  Scanner scanner_;
  Header header_;
  Snapshot snapshot_;
  Column<DomState> dom_states_;
  std::mutex mutex_;
  uint32_t highest_string_ = 0;
};

}  // namespace

absl::StatusOr<Snapshot> ParseSnapshot(const ByteSource& source) try {
  return Parser(source).Parse();
} catch (const Malformed& malformed) {
  return absl::InvalidArgumentError(malformed.cause);
} catch (const std::bad_alloc&) {
  return absl::InvalidArgumentError("the snapshot, by its header's counts, does not fit in memory");
}

absl::StatusOr<Snapshot> LoadSnapshot(const std::filesystem::path& file) {
  const absl::StatusOr<ByteSource> source = OpenCompressed(file);
  absl::StatusOr<Snapshot> snapshot = source.ok() ? ParseSnapshot(*source) : source.status();
  if (snapshot.ok()) return snapshot;
  return absl::InvalidArgumentError(absl::StrCat(file.string(), ": ", snapshot.status().message()));
}

}  // namespace leakfarm::heap
