#include "analysis/heap/paths.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analysis/heap/roots.h"
#include "analysis/heap/walk.h"
#include "analysis/text.h"

namespace leakfarm::heap {
namespace {

constexpr size_t kMaxLabelBytes = 60;
constexpr size_t kMaxSteps = 24;
// Beyond this many of the engine's objects in a row, a hop is said to start at the root.
constexpr int kMaxHopLength = 1000;

// The global objects of the realms that the root holds on to directly, which a removed frame's is not.
std::vector<NodeIndex> GlobalObjects(const Snapshot& snapshot) {
  std::vector<NodeIndex> globals = UserRoots(snapshot);
  if (!globals.empty()) return globals;
  Walk walk(snapshot);
  walk.Add(kRoot);
  walk.Run([&](NodeIndex from, EdgeIndex index) {
    const Edge edge = snapshot.edges[index];
    if (snapshot.type[from] != NodeType::kSynthetic) {
      if (snapshot.NameOf(edge) == "global_object") globals.push_back(edge.to());
      return false;
    }
    return snapshot.type[edge.to()] == NodeType::kSynthetic ||
           absl::StartsWith(snapshot.NameOf(edge.to()), "system / NativeContext");
  });
  return globals;
}

}  // namespace

PathTree::PathTree(const Snapshot& snapshot)
    : snapshot_(snapshot), pairs_(snapshot), roles_(RolesOf(snapshot)), steps_(snapshot.node_count()) {
  Walk walk(snapshot);
  std::vector<Step> put_off;
  bool strict = true;
  const auto follow = [&](NodeIndex from, EdgeIndex index) {
    const Edge edge = snapshot.edges[index];
    // A WeakMap's value lives as long as its key.
    if (pairs_.IsTableEdge(snapshot, from, edge)) return false;
    const NodeType type = snapshot.type[edge.to()];
    Step& step = steps_[edge.to()];
    if (strict && (type == NodeType::kCode || type == NodeType::kShape || type == NodeType::kSynthetic)) {
      if (step.edge == 0) put_off.push_back(step = {from, index + 1});
      return false;
    }
    step = {from, index + 1};
    return true;
  };
  for (const NodeIndex global : GlobalObjects(snapshot)) walk.Add(global);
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
  if (pairs_.Find(edge) != nullptr) return "[WeakMap value]";
  switch (edge.type()) {
    case EdgeType::kContext:
    case EdgeType::kProperty:
      return snapshot_.NameOf(edge);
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
      return absl::StrCat(name.empty() ? "(anonymous)" : OneLine(name, kMaxLabelBytes), "()");
    case NodeType::kObject:
    case NodeType::kNative:
      if (role(node) == Role::kScope) return "(scope)";
      if (!IsDomNode(role(node))) name = classes.NameOf(node);
      // A global object is named as in "Window [JSGlobalObject] / https://example.com".
      if (!IsDomNode(role(node)) && IsVisible(role(node)) && !absl::StartsWith(name, "{")) {
        name = name.substr(0, std::min(name.find(" / "), name.find(" [")));
      }
      return OneLine(name, kMaxLabelBytes);
    case NodeType::kSynthetic:
      return node == kRoot ? "(roots)" : OneLine(name, kMaxLabelBytes);
    default:
      // A string's name is its content, which could be anything that the page knows.
      return classes.NameOf(node);
  }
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
      if (last_shown != kNone && label == last_label && classes.of_node[at] == classes.of_node[last_shown] &&
          snapshot_.type[at] != NodeType::kClosure) {
        path.back().set_times(path.back().times() + 1);
      } else if (path.size() < kMaxSteps) {
        path.emplace_back().set_edge(OneLine(label, kMaxLabelBytes));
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
  std::ranges::reverse(path);
  return path;
}

}  // namespace leakfarm::heap
