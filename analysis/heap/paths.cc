#include "analysis/heap/paths.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "analysis/heap/roots.h"
#include "analysis/heap/walk.h"
#include "analysis/text.h"

namespace leakfarm::heap {
namespace {

constexpr size_t kMaxLabelBytes = 60;
constexpr size_t kMaxSteps = 24;
// Beyond this many of the engine's objects in a row, a hop is said to start at the root.
constexpr int kMaxHopLength = 1000;

constexpr absl::string_view kWeakValue = "[WeakMap value]";

bool IsRealm(const Snapshot& snapshot, NodeIndex node) {
  return absl::StartsWith(snapshot.NameOf(node), "system / NativeContext");
}

// The realms that the root holds on to directly, which a removed frame's is not.
std::vector<NodeIndex> LiveRealms(const Snapshot& snapshot) {
  std::vector<NodeIndex> realms;
  Walk walk(snapshot);
  walk.Add(kRoot);
  walk.Run([&](NodeIndex from, EdgeIndex index) {
    const NodeIndex to = snapshot.edges[index].to();
    if (snapshot.type[from] != NodeType::kSynthetic) return false;
    if (snapshot.type[to] == NodeType::kSynthetic) return true;
    if (snapshot.type[to] == NodeType::kString || !IsRealm(snapshot, to)) return false;
    realms.push_back(to);
    return true;
  });
  return realms;
}

}  // namespace

PathTree::PathTree(const Snapshot& snapshot)
    : snapshot_(snapshot),
      pairs_(snapshot),
      roles_(RolesOf(snapshot)),
      steps_(snapshot.node_count()) {
  Walk walk(snapshot);
  std::vector<Step> put_off;
  bool strict = true;
  const auto follow = [&](NodeIndex from, EdgeIndex index) {
    const Edge edge = snapshot.edges[index];
    // A WeakMap's value lives as long as its key.
    if (pairs_.IsTableEdge(snapshot, from, edge)) return false;
    const NodeType type = snapshot.type[edge.to()];
    Step& step = steps_[edge.to()];
    const bool engines = type == NodeType::kCode || type == NodeType::kShape ||
                         type == NodeType::kSynthetic ||
                         (roles_[edge.to()] == Role::kInternal && IsRealm(snapshot, edge.to()));
    if (strict && engines) {
      if (step.edge == 0) put_off.push_back(step = {from, index + 1});
      return false;
    }
    step = {from, index + 1};
    return true;
  };
  for (const NodeIndex root : UserRoots(snapshot)) walk.Add(root);
  for (const NodeIndex realm : LiveRealms(snapshot)) {
    const NodeIndex global = snapshot.Follow(realm, "global_object");
    if (global == kNone) continue;
    walk.Add(global);
    // Top-level `let` and `const` read best as if they hung from the global object.
    const NodeIndex variables = snapshot.Follow(realm, "script_context_table");
    if (variables == kNone || walk.Reached(variables)) continue;
    steps_[variables].parent = global;
    walk.Add(variables);
  }
  walk.Run(follow);
  strict = false;
  walk.Add(kRoot);
  for (const Step step : put_off) walk.Add(snapshot.edges[step.edge - 1].to());
  walk.Run(follow);
  steps_[kRoot] = {};
  order_ = std::move(walk).TakeOrder();
}

absl::string_view PathTree::LabelOf(Step step) const {
  if (step.edge == 0) return "";
  const Edge edge = snapshot_.edges[step.edge - 1];
  if (pairs_.Find(edge) != nullptr) return kWeakValue;
  switch (edge.type()) {
    case EdgeType::kContext:
      return snapshot_.NameOf(edge);
    case EdgeType::kProperty:
      return snapshot_.NameOf(edge) == "<symbol Window#DocumentCachedAccessor>"
                 ? "document"
                 : snapshot_.NameOf(edge);
    case EdgeType::kElement:
      return snapshot_.type[step.parent] == NodeType::kObject ? kEntry : "";
    case EdgeType::kInternal: {
      const absl::string_view name = snapshot_.NameOf(edge);
      if (name == "elements" || name == "table" || name == "properties") return kEntry;
      return name == "target" || name == "bound_this" || name == "bound_function" ? name : "";
    }
    default:
      return "";
  }
}

PathTree::Hop PathTree::HopTo(NodeIndex node) const {
  Hop hop;
  for (int length = 0; node != kRoot && length < kMaxHopLength; ++length) {
    if (role(node) == Role::kListener || role(node) == Role::kTimer) hop.via = role(node);
    // The label nearest to the anchor is the program's.
    if (const absl::string_view label = LabelOf(steps_[node]); !label.empty()) {
      const EdgeType type = snapshot_.edges[steps_[node].edge - 1].type();
      hop.label = label;
      hop.named = type == EdgeType::kContext || type == EdgeType::kProperty;
    }
    node = parent(node);
    if (IsAnchor(node)) {
      hop.from = node;
      break;
    }
  }
  return hop;
}

std::string PathTree::Describe(NodeIndex node, const Classes& classes) const {
  absl::string_view name = snapshot_.NameOf(node);
  switch (snapshot_.type[node]) {
    case NodeType::kClosure:
      return name.empty() ? "(function)" : OneLine(name, kMaxLabelBytes) + "()";
    case NodeType::kObject:
    case NodeType::kNative:
      if (role(node) == Role::kScope) return "(scope)";
      return OneLine(IsDomNode(role(node)) ? name : PlainName(classes.NameOf(node)),
                     kMaxLabelBytes);
    case NodeType::kSynthetic:
      return node == kRoot ? "(roots)" : OneLine(name, kMaxLabelBytes);
    default:
      // A string's name is its content, which could be anything that the page knows.
      return classes.NameOf(node);
  }
}

// The entry lives as long as both its key and its map do, so the way to the map is named too.
std::string PathTree::DescribeWeakEntry(NodeIndex value) const {
  const WeakPairs::Pair* pair =
      steps_[value].edge == 0 ? nullptr : pairs_.Find(snapshot_.edges[steps_[value].edge - 1]);
  const auto* table =
      pair == nullptr ? snapshot_.id.end() : std::ranges::find(snapshot_.id, pair->table_id);
  if (table == snapshot_.id.end()) return std::string(kWeakValue);
  std::vector<std::string> names;
  for (Hop hop = HopTo(table - snapshot_.id.begin()); hop.from != kRoot && names.size() < 6;
       hop = HopTo(hop.from)) {
    if (hop.named) names.insert(names.begin(), OneLine(hop.label, kMaxLabelBytes));
  }
  return names.empty() ? std::string(kWeakValue)
                       : absl::StrCat("[value in WeakMap ", absl::StrJoin(names, " › "), "]");
}

std::vector<v1::PathStep> PathTree::PathTo(NodeIndex node, const Classes& classes) const {
  std::vector<v1::PathStep> path;
  NodeIndex last_shown = kNone;
  absl::string_view last_label;
  for (NodeIndex at = node; at != kRoot;) {
    const Hop hop = HopTo(at);
    absl::string_view label = hop.label;
    if (hop.via != Role::kInternal) label = hop.via == Role::kListener ? "[listener]" : "[timer]";
    // A scope shows as its variables' names, and not as a step.
    if (role(at) != Role::kScope || at == node) {
      if (last_shown != kNone && label == last_label &&
          classes.of_node[at] == classes.of_node[last_shown] &&
          snapshot_.type[at] != NodeType::kClosure) {
        path.back().set_times(path.back().times() + 1);
      } else if (path.size() < kMaxSteps) {
        path.emplace_back().set_edge(label == kWeakValue ? DescribeWeakEntry(at)
                                                         : OneLine(label, kMaxLabelBytes));
        path.back().set_object(Describe(at, classes));
        path.back().set_times(1);
      } else {
        path.emplace_back().set_object("…");
        break;
      }
      last_shown = at;
      last_label = label;
    }
    at = hop.from;
  }
  // Chrome has a window as two objects, one that leads to the other.
  if (path.size() > 1 && path.back().object() == "Window" && path.end()[-2].object() == "Window" &&
      path.end()[-2].edge() == "globalThis") {
    path.erase(path.end() - 2);
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace leakfarm::heap
