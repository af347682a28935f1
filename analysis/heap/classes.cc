#include "analysis/heap/classes.h"

#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "analysis/heap/detached.h"

namespace leakfarm::heap {
namespace {

std::string ClassOfType(NodeType type, const Snapshot& snapshot) {
  switch (type) {
    case NodeType::kHidden:
      return "(system)";
    case NodeType::kCode:
      return "(compiled code)";
    case NodeType::kClosure:
      return "Function";
    case NodeType::kRegExp:
      return "RegExp";
    default:
      return absl::StrCat("(", snapshot.node_type_names[static_cast<size_t>(type)], ")");
  }
}

// `<div id="a">` is a `<div>`.
std::string ClassOfName(absl::string_view name) {
  const absl::string_view element = absl::StripPrefix(name, kDetachedPrefix);
  const size_t space = element.find(' ');
  if (!absl::StartsWith(element, "<") || space == element.npos) return std::string(name);
  return absl::StrCat(name.substr(0, name.size() - element.size() + space), ">");
}

}  // namespace

std::string Class::Location() const {
  return script == kNone ? "" : absl::StrCat(script, ":", line, ":", column);
}

absl::string_view PlainName(absl::string_view class_name) {
  if (absl::StartsWith(class_name, "{") || absl::StartsWith(class_name, "system / "))
    return class_name;
  return class_name.substr(0, std::min(class_name.find(" / "), class_name.find(" [")));
}

Classes Classify(const Snapshot& snapshot, const Shapes& shapes,
                 const std::vector<Interface>& interfaces) {
  Classes classes = {.of_node = Column<ClassIndex>(snapshot.node_count())};
  absl::flat_hash_map<Class, ClassIndex> known;
  const auto intern = [&](Class key) {
    const auto [entry, is_new] = known.try_emplace(key, classes.all.size());
    if (is_new) classes.all.push_back(std::move(key));
    return entry->second;
  };

  std::vector<ClassIndex> by_type(snapshot.node_type_names.size());
  for (size_t type = 0; type < by_type.size(); ++type) {
    by_type[type] = intern({ClassOfType(static_cast<NodeType>(type), snapshot)});
  }
  // Each is the class plus 1, or 0 until it is needed.
  Column<ClassIndex> by_name(snapshot.strings.size());
  for (NodeIndex node = 0; node < snapshot.node_count(); ++node) {
    const NodeType type = snapshot.type[node];
    if (type != NodeType::kObject && type != NodeType::kNative) {
      classes.of_node[node] = by_type[static_cast<size_t>(type)];
      continue;
    }
    ClassIndex& named = by_name[snapshot.name[node]];
    if (named == 0) named = intern({ClassOfName(snapshot.NameOf(node))}) + 1;
    classes.of_node[node] = named - 1;
  }

  std::vector<ClassIndex> by_interface;
  by_interface.reserve(interfaces.size());
  for (const Interface& interface : interfaces) by_interface.push_back(intern({interface.name}));
  const std::vector<uint32_t> matches = shapes.Match(interfaces);
  for (const auto [node, shape] : shapes.members()) {
    if (matches[shape] != kNone) classes.of_node[node] = by_interface[matches[shape]];
  }

  absl::flat_hash_map<std::tuple<ClassIndex, uint32_t, uint32_t, uint32_t>, ClassIndex> by_location;
  for (const auto [node, script, line, column] : snapshot.locations) {
    if (snapshot.type[node] != NodeType::kObject) continue;
    const auto [entry, is_new] =
        by_location.try_emplace({classes.of_node[node], script, line, column});
    if (is_new) entry->second = intern({classes.NameOf(node), script, line, column});
    classes.of_node[node] = entry->second;
  }
  return classes;
}

}  // namespace leakfarm::heap
