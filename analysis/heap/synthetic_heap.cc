#include "analysis/heap/synthetic_heap.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "analysis/heap/comparison.h"
#include "analysis/heap/parser.h"
#include "analysis/heap/retainers.h"
#include "analysis/heap/summary.h"

namespace leakfarm::heap {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

const Names& NodeTypes() {
  static const Names kTypes = {"hidden", "array",  "string", "object",    "code",        "closure",
                               "regexp", "number", "native", "synthetic", "object shape"};
  return kTypes;
}
const Names& EdgeTypes() {
  static const Names kTypes = {"context", "element",  "property", "internal",
                               "hidden",  "shortcut", "weak"};
  return kTypes;
}

size_t PositionIn(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) - names.begin();
}

}  // namespace

SyntheticHeap::SyntheticHeap() {
  Add("synthetic", "", 0);
  Link(0, "shortcut", "global", Add("object", "global", 16));
}

SyntheticHeap SyntheticHeap::Random(std::mt19937& random, int objects) {
  static const Names kNames = {"Object",
                               "Array",
                               "Row",
                               "<div id=\"a\">",
                               "system / Context",
                               "EventListener",
                               "DOMTimer",
                               "system / NativeContext",
                               "(map descriptors)",
                               "é😀"};
  static const Names kLabels = {
      "a", "b", "c,d", "elements", "map", "global_object", "4", "bound_function"};
  const auto any = [&](const Names& names) { return names[random() % names.size()]; };
  SyntheticHeap heap;
  heap.Link(0, "element", "1", heap.Add("synthetic", "(GC roots)", 0));
  const auto any_object = [&] {
    return static_cast<int>(1 + random() % (heap.objects.size() - 1));
  };
  while (std::ssize(heap.objects) < objects) {
    // Often the newest, so that there are long chains too.
    const int owner = random() % 2 == 0 ? any_object() : static_cast<int>(heap.objects.size()) - 1;
    heap.Link(
        owner, random() % 12 == 0 ? "weak" : "property", any(kLabels),
        heap.Add(random() % 2 == 0 ? "object" : any(NodeTypes()), any(kNames), random() % 5 * 8));
    heap.objects.back().detachedness = static_cast<int>(random() % 3);
  }
  for (size_t extra = random() % objects; extra > 0; --extra) {
    const int from = any_object(), to = any_object(), table = any_object();
    const std::string pair =
        absl::StrFormat(" / part of key (Row @%d) -> value (Row @%d) pair in WeakMap (table @%d)",
                        heap.objects[from].id, heap.objects[to].id, heap.objects[table].id);
    if (random() % 8 != 0) {
      heap.Link(from, any(EdgeTypes()), any(kLabels), to);
      continue;
    }
    heap.Link(from, "internal", "1" + pair, to);
    heap.Link(table, "internal", "2" + pair, to);
  }
  return heap;
}

int SyntheticHeap::Add(const std::string& type, const std::string& name, uint32_t size) {
  objects.push_back({type, name, size, static_cast<uint32_t>(2 * objects.size() + 1)});
  return static_cast<int>(objects.size()) - 1;
}

void SyntheticHeap::Link(int from, const std::string& type, const std::string& name, int to) {
  objects[from].references.push_back({type, name, to});
}

int SyntheticHeap::AddUnder(int owner, const std::string& property, const std::string& name,
                            uint32_t size) {
  const int object = Add("object", name, size);
  Link(owner, "property", property, object);
  return object;
}

std::string SyntheticHeap::Text() const {
  Names strings;
  std::map<std::string, size_t> known;
  const auto intern = [&](const std::string& text) {
    if (known.try_emplace(text, strings.size()).second) strings.push_back(text);
    return known[text];
  };
  std::string nodes, edges;
  size_t edge_count = 0;
  for (const Object& object : objects) {
    absl::StrAppendFormat(&nodes, ",%d,%d,%d,%d,%d,%d,%d\n", PositionIn(NodeTypes(), object.type),
                          intern(object.name), object.id, object.size, object.references.size(),
                          2 + object.id % 2, object.detachedness);
    for (const Reference& edge : object.references) {
      const bool numbered = edge.type == "element" || edge.type == "hidden";
      absl::StrAppendFormat(&edges, ",%d,%d,%d\n", PositionIn(EdgeTypes(), edge.type),
                            numbered ? edge_count : intern(edge.name), 7 * edge.to);
      ++edge_count;
    }
  }
  const Json meta = {
      {"node_fields",
       {"type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"}},
      {"node_types", Json::array({NodeTypes()})},
      {"edge_fields", {"type", "name_or_index", "to_node"}},
      {"edge_types", Json::array({EdgeTypes()})},
      {"trace_function_info_fields",
       {"function_id", "name", "script_name", "script_id", "line", "column"}},
      {"trace_node_fields", {"id", "function_info_index", "count", "size", "children"}},
      {"location_fields", {"object_index", "script_id", "line", "column"}}};
  const Json header = {{"meta", meta},
                       {"node_count", objects.size()},
                       {"edge_count", edge_count},
                       {"trace_function_count", 1}};
  const size_t function = intern("make"), script = intern("app.js");
  return absl::StrCat(
      R"({"snapshot":)", header.dump(), ",\n\"nodes\":[", absl::StripPrefix(nodes, ","),
      "],\n\"edges\":[", absl::StripPrefix(edges, ","), "],\n\"trace_function_infos\":[0,",
      function, ",", script, ",1,2,3],\n",
      R"("trace_tree":[1,0,0,0,[2,0,1,8,[],3,0,1,8,[]]],"scopes":[-1,"]"],"locations":[7,1,2,3],"strings":)",
      Json(strings).dump(-1, ' ', /*ensure_ascii=*/true), "}");
}

Snapshot SyntheticHeap::Parsed() const { return ParseText(Text()).value(); }

absl::StatusOr<Snapshot> ParseText(absl::string_view text, size_t piece) {
  return ParseSnapshot([&](char* buffer, size_t size) {
    const size_t copied = text.copy(buffer, std::min(size, piece));
    text.remove_prefix(copied);
    return copied;
  });
}

void AnalyseAnything(absl::string_view text) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits('\0', 1));
  absl::StatusOr<Snapshot> baseline = ParseText(parts.first), final = ParseText(parts.second);
  if (!baseline.ok()) return;
  FindRetainers(*baseline, {}).IgnoreError();
  FindRetainers(*baseline, {.class_name = "Row"}).IgnoreError();
  Summarize(*ParseText(parts.first));
  if (!final.ok()) return;
  const Comparison comparison(*std::move(baseline), *std::move(final));
  comparison.Diff();
  comparison.GrownConstructors(5);
}

}  // namespace leakfarm::heap
