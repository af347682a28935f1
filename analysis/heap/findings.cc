#include "analysis/heap/findings.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "analysis/heap/causes.h"
#include "analysis/heap/detached.h"
#include "analysis/metrics.h"
#include "analysis/text.h"

namespace leakfarm::heap {
namespace {

constexpr size_t kFramesAtMost = 12;
constexpr int kDescentAtMost = 12;

// What is gathered about one cause in a pass over the new nodes.
struct Evidence {
  absl::flat_hash_map<uint32_t, int64_t> bytes_by_trace;
  NodeIndex detached = kNone;
};

class Writer {
 public:
  Writer(const PathTree& tree, const Classes& classes, const Holders& holders)
      : tree_(tree), snapshot_(tree.snapshot()), classes_(classes), holders_(holders) {}

  std::vector<Evidence> Gather(const std::vector<Cause>& causes) const {
    std::vector<Evidence> evidence(causes.size());
    std::vector<Evidence*> by_holder(holders_.all.size() + 1);
    for (size_t i = 0; i < causes.size(); ++i) {
      for (const uint32_t member : causes[i].members) by_holder[member + 1] = &evidence[i];
    }
    for (const NodeIndex node : tree_.order()) {
      Evidence* found = by_holder[holders_.of_node[node]];
      if (found == nullptr) continue;
      if (found->detached == kNone && tree_.role(node) == Role::kDetachedDomNode)
        found->detached = node;
      if (!snapshot_.trace_id.empty())
        found->bytes_by_trace[snapshot_.trace_id[node]] += snapshot_.self_size[node];
    }
    return evidence;
  }

  v1::Finding Write(const Cause& cause, const Evidence& evidence) const {
    const Holder holder = Descend(cause.holder);
    v1::Finding finding;
    finding.set_kind(KindOf(holder));
    finding.set_holder(absl::StrCat(
        NameOf(holder), cause.alike > 1 ? absl::StrCat(" (one of ", cause.alike, ")") : ""));
    finding.set_holder_id(tree_.role(holder.owner) == Role::kScope ? 0
                                                                   : snapshot_.id[holder.owner]);
    if (holder.example != kNone) finding.set_item_id(snapshot_.id[holder.example]);
    finding.set_holder_name(
        OneLine(holder.label.empty() ? NearestName(holder.owner).first : holder.label));
    const Amount& growth = holder.growth;
    finding.set_size(static_cast<double>(growth.bytes()));
    for (const auto& [metric, amount] : {std::pair{kJsHeapBytes, growth.js_bytes},
                                         {kArrayBufferBytes, growth.buffer_bytes},
                                         {kDomNodes, growth.dom_nodes},
                                         {kListeners, growth.listeners}}) {
      if (amount > 0) (*finding.mutable_growth())[metric] = static_cast<double>(amount);
    }
    for (const Holder& other : cause.others) {
      const std::string name = NameOf(other);
      // A list in the document hangs from its parent and from its last old item alike.
      if (finding.kind() != v1::Finding::KIND_DOCUMENT && name != finding.holder() &&
          std::ranges::count(finding.also_held_by(), name) == 0)
        finding.add_also_held_by(name);
    }
    WritePath(holder, evidence, finding);
    if (holder.via != Role::kInternal && holder.example != kNone)
      WriteListener(holder, *finding.mutable_listener());
    if (evidence.detached != kNone && growth.dom_nodes > 0) {
      finding.set_detached_root(
          tree_.Describe(evidence.detached, classes_).substr(kDetachedPrefix.size()));
      finding.set_detached_id(snapshot_.id[evidence.detached]);
    }
    WriteAllocation(evidence, finding);
    finding.set_summary(SummaryOf(finding));
    return finding;
  }

 private:
  // The heaviest of the program's new objects that hang from `node`, and how many there are.
  std::pair<NodeIndex, int64_t> HeaviestUnder(NodeIndex node) const {
    NodeIndex heaviest = kNone;
    int64_t count = 0;
    for (std::vector<NodeIndex> pending = {node}; !pending.empty();) {
      const NodeIndex parent = pending.back();
      pending.pop_back();
      for (const EdgeIndex index : snapshot_.EdgesOf(parent)) {
        const NodeIndex child = snapshot_.edges[index].to();
        if (!tree_.IsTreeEdge(index) || holders_.of_node[child] == 0) continue;
        if (!IsVisible(tree_.role(child))) {
          pending.push_back(child);
          continue;
        }
        ++count;
        if (heaviest == kNone || holders_.new_bytes[child] > holders_.new_bytes[heaviest])
          heaviest = child;
      }
    }
    return {heaviest, count};
  }

  // A store of immutable state, or a collection that is younger than the baseline, is new as a
  // whole. The growth then collects further down, where it fans out.
  Holder Descend(const Holder& holder) const {
    if (holder.example == kNone || holder.via != Role::kInternal) return holder;
    NodeIndex node = holder.example;
    for (int depth = 0;
         depth < kDescentAtMost && 2 * holders_.new_bytes[node] > holder.growth.bytes(); ++depth) {
      const auto [child, count] = HeaviestUnder(node);
      if (child == kNone || 2 * holders_.new_bytes[child] <= holder.growth.bytes()) {
        const bool has_entries = child == kNone ? classes_.NameOf(node) == "Array" : count > 3;
        if (!has_entries || IsDomNode(tree_.role(node))) break;
        return {.owner = node, .growth = holder.growth, .items = count, .example = child};
      }
      node = child;
    }
    return holder;
  }

  v1::Finding::Kind KindOf(const Holder& holder) const {
    if (holder.via == Role::kListener) return v1::Finding::KIND_LISTENERS;
    if (holder.via == Role::kTimer) return v1::Finding::KIND_TIMERS;
    if (holder.owner == kRoot) return v1::Finding::KIND_ENGINE;
    if (!holder.label.empty()) return v1::Finding::KIND_VARIABLE;
    const bool in_document = holder.example != kNone &&
                             tree_.role(holder.example) == Role::kDomNode &&
                             snapshot_.type[holder.owner] == NodeType::kNative;
    return in_document ? v1::Finding::KIND_DOCUMENT : v1::Finding::KIND_COLLECTION;
  }

  std::string NameOf(const Holder& holder) const {
    std::string owner = tree_.Describe(holder.owner, classes_);
    const std::string item =
        holder.example == kNone ? "" : tree_.Describe(holder.example, classes_);
    switch (KindOf(holder)) {
      case v1::Finding::KIND_LISTENERS:
        return absl::StrCat("listener ", item, " on ", owner);
      case v1::Finding::KIND_TIMERS:
        return absl::StrCat("timer ", item);
      case v1::Finding::KIND_ENGINE:
        return "the browser or engine";
      case v1::Finding::KIND_VARIABLE:
        if (tree_.role(holder.owner) == Role::kScope)
          return absl::StrFormat("variable \"%s\"", OneLine(holder.label));
        return absl::StrFormat("property \"%s\" of %s", OneLine(holder.label), owner);
      default:
        break;
    }
    const auto [name, hops] = NearestName(holder.owner);
    if (name.empty()) return owner;
    return absl::StrFormat("%s %s\"%s\"", owner, hops > 1 ? "under " : "", OneLine(name));
  }

  // A collection goes by the last name on the way to it. Also gives the hops to there.
  std::pair<absl::string_view, int> NearestName(NodeIndex node) const {
    for (int hops = 1; hops <= 4 && snapshot_.type[node] != NodeType::kNative; ++hops) {
      const PathTree::Hop hop = tree_.HopTo(node);
      if (hop.named) return {hop.label, hops};
      node = hop.from;
    }
    return {};
  }

  void WritePath(const Holder& holder, const Evidence& evidence, v1::Finding& finding) const {
    NodeIndex end = holder.example == kNone ? holder.owner : holder.example;
    // On to the detached DOM, if that is close to an item of this very holder.
    NodeIndex above = evidence.detached;
    for (int hops = 0; above != kNone && hops < 8 && above != holder.owner; ++hops)
      above = tree_.HopTo(above).from;
    if (above == holder.owner) end = evidence.detached;
    for (v1::PathStep& step : tree_.PathTo(end, classes_)) *finding.add_path() = std::move(step);
    // A variable is the hop after its scope's owner.
    const int to_owner = static_cast<int>(tree_.PathTo(holder.owner, classes_).size());
    const bool past_owner = !holder.label.empty() && tree_.role(holder.owner) != Role::kScope;
    finding.set_holder_step(
        std::clamp(to_owner - (past_owner ? 0 : 1), 0, std::max(0, finding.path_size() - 1)));
  }

  void WriteListener(const Holder& holder, v1::Finding::Listener& listener) const {
    listener.set_target(tree_.Describe(holder.owner, classes_));
    listener.set_handler(tree_.Describe(holder.example, classes_));
    // A bound function has no place of its own.
    const NodeIndex bound = snapshot_.Follow(holder.example, "bound_function");
    const NodeIndex function = bound == kNone ? holder.example : bound;
    const auto location = std::ranges::find(snapshot_.locations, function, &Location::node);
    if (location == snapshot_.locations.end()) return;
    v1::SourceLocation& place = *listener.mutable_handler_location();
    place.set_script_id(location->script);
    place.set_line(static_cast<int>(location->line + 1));
    place.set_column(static_cast<int>(location->column + 1));
    place.set_function(OneLine(snapshot_.NameOf(function)));
  }

  // The frames of a trace that are in scripts, and not in built-in functions.
  std::vector<const TraceFunction*> StackOf(uint32_t trace) const {
    std::vector<const TraceFunction*> stack;
    for (auto frame = snapshot_.trace_nodes.find(trace);
         frame != snapshot_.trace_nodes.end() && stack.size() < kFramesAtMost;
         frame = snapshot_.trace_nodes.find(frame->second.parent)) {
      if (frame->second.function >= snapshot_.trace_functions.size()) continue;
      const TraceFunction& function = snapshot_.trace_functions[frame->second.function];
      if (!snapshot_.strings[function.script_name].empty()) stack.push_back(&function);
    }
    return stack;
  }

  void WriteAllocation(const Evidence& evidence, v1::Finding& finding) const {
    std::pair<int64_t, uint32_t> heaviest;
    for (const auto& [trace, bytes] : evidence.bytes_by_trace) {
      if (std::pair(bytes, trace) > heaviest && !StackOf(trace).empty()) heaviest = {bytes, trace};
    }
    for (const TraceFunction* function : StackOf(heaviest.second)) {
      v1::SourceLocation& place = *finding.add_allocated_at();
      place.set_file(OneLine(snapshot_.strings[function->script_name], 2000));
      place.set_script_id(function->script);
      place.set_line(static_cast<int>(function->line));
      place.set_column(static_cast<int>(function->column));
      place.set_function(OneLine(snapshot_.strings[function->name]));
    }
  }

  const PathTree& tree_;
  const Snapshot& snapshot_;
  const Classes& classes_;
  const Holders& holders_;
};

}  // namespace

std::vector<v1::Finding> FindCauses(const PathTree& baseline, const PathTree& final,
                                    const Classes& classes, const Matching& matching) {
  const Holders holders = FindHolders(baseline, final, matching);
  const std::vector<Cause> causes = GroupIntoCauses(final, classes, holders);
  const Writer writer(final, classes, holders);
  const std::vector<Evidence> evidence = writer.Gather(causes);
  std::vector<v1::Finding> findings;
  findings.reserve(causes.size());
  for (size_t i = 0; i < causes.size(); ++i)
    findings.push_back(writer.Write(causes[i], evidence[i]));
  return findings;
}

std::string SummaryOf(const v1::Finding& finding) {
  const v1::Finding::Listener& listener = finding.listener();
  switch (finding.kind()) {
    case v1::Finding::KIND_LISTENERS:
      return absl::StrCat(
          listener.event().empty() ? "" : absl::StrCat("\"", listener.event(), "\" "),
          "listeners pile up on ", listener.target(), ": ", listener.handler());
    case v1::Finding::KIND_TIMERS:
      return absl::StrCat("timers pile up: ", listener.handler());
    case v1::Finding::KIND_DOCUMENT:
      return absl::StrCat("nodes pile up in the document, at ", finding.holder());
    case v1::Finding::KIND_COLLECTION:
      return absl::StrCat(finding.holder(), " keeps growing");
    default:
      return absl::StrCat(finding.holder(), " holds more and more");
  }
}

}  // namespace leakfarm::heap
