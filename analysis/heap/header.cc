#include "analysis/heap/header.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "analysis/heap/scanner.h"

namespace leakfarm::heap {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

constexpr size_t kMaxNames = 64;

Names NamesIn(const Json& list) {
  if (list.size() > kMaxNames)
    throw Malformed{"the snapshot's header has too many fields or types"};
  return list.get<Names>();
}

uint64_t CountIn(const Json& header, const std::string& name, uint64_t limit) {
  const Json count = header.contains(name) ? header[name] : Json(0U);
  if (!count.is_number_unsigned() || count > limit) {
    throw Malformed{absl::StrCat("the snapshot's ", name, " is not a number from 0 to ", limit)};
  }
  return count;
}

}  // namespace

bool Layout::Has(const std::string& field) const { return std::ranges::count(fields_, field) > 0; }

size_t Layout::operator[](const std::string& field) const {
  if (!Has(field)) throw Malformed{absl::StrCat("the snapshot's ", kind_, " lack \"", field, "\"")};
  return std::ranges::find(fields_, field) - fields_.begin();
}

Header Header::Parse(const std::string& json) try {
  // Copying or printing deeply nested JSON recurses.
  const Json snapshot =
      Json::parse(json, [](int depth, Json::parse_event_t, const Json&) { return depth < 8; });
  const Json& meta = snapshot.at("meta");
  const auto layout = [&](const char* key) {
    return Layout(key, NamesIn(meta.value(key, Json::array())));
  };
  Header header = {.node_count = CountIn(snapshot, "node_count", kMaxNodes),
                   .edge_count = CountIn(snapshot, "edge_count", kMaxEdges),
                   .trace_function_count = CountIn(snapshot, "trace_function_count", kMaxNodes),
                   .extra_native_bytes = CountIn(snapshot, "extra_native_bytes", INT64_MAX),
                   .node = layout("node_fields"),
                   .edge = layout("edge_fields"),
                   .location = layout("location_fields"),
                   .trace_function = layout("trace_function_info_fields"),
                   .trace_node = layout("trace_node_fields"),
                   .node_type_names = {"hidden", "array", "string", "object", "code", "closure",
                                       "regexp", "native", "synthetic", "object shape"}};
  if (header.node_count == 0) throw Malformed{"the snapshot's header counts no nodes"};

  Names& known = header.node_type_names;
  for (const std::string& name : NamesIn(meta.at("node_types").at(header.node["type"]))) {
    if (std::ranges::count(known, name) == 0) known.push_back(name);
    header.node_types.push_back(
        static_cast<NodeType>(std::ranges::find(known, name) - known.begin()));
  }
  constexpr std::array kEdgeTypes = {"context", "element",  "property", "internal",
                                     "hidden",  "shortcut", "weak"};
  for (const std::string& name : NamesIn(meta.at("edge_types").at(header.edge["type"]))) {
    header.edge_types.push_back(
        static_cast<EdgeType>(std::ranges::find(kEdgeTypes, name) - kEdgeTypes.begin()));
  }
  return header;
} catch (const Json::exception&) {
  throw Malformed{"the snapshot is corrupt in its header"};
}

}  // namespace leakfarm::heap
