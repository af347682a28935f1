#include "analysis/heap/comparison.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "analysis/heap/findings.h"
#include "analysis/heap/parallel.h"
#include "analysis/heap/parser.h"
#include "analysis/heap/shallow_sizes.h"
#include "analysis/heap/summary.h"
#include "analysis/text.h"
#include "proto/status_macros.h"

namespace leakfarm::heap {

absl::StatusOr<std::unique_ptr<Comparison>> Comparison::Load(const std::filesystem::path& baseline,
                                                             const std::filesystem::path& final) {
  auto pending = Meanwhile([&] { return LoadSnapshot(final); });
  ASSIGN_OR_RETURN(Snapshot before, LoadSnapshot(baseline));
  ASSIGN_OR_RETURN(Snapshot after, pending.get());
  return std::make_unique<Comparison>(std::move(before), std::move(after));
}

Comparison::Comparison(Snapshot baseline, Snapshot final)
    : baseline_{std::move(baseline)}, final_{std::move(final)} {
  auto sized = Meanwhile([&] {
    for (Side* side : {&baseline_, &final_}) side->sizes = ShallowSizes(side->snapshot);
  });
  auto matched = Meanwhile([&] { matching_ = MatchNodes(baseline_.snapshot, final_.snapshot); });
  const Shapes shapes(final_.snapshot);
  const std::vector<Interface> interfaces = shapes.InferInterfaces();
  auto classified = Meanwhile(
      [&] { return Classify(baseline_.snapshot, Shapes(baseline_.snapshot), interfaces); });
  final_.classes = Classify(final_.snapshot, shapes, interfaces);
  baseline_.classes = classified.get();

  std::vector<Class>& all = final_.classes.all;
  absl::flat_hash_map<Class, ClassIndex> positions;
  for (ClassIndex index = 0; index < all.size(); ++index) positions[all[index]] = index;
  for (const Class& key : baseline_.classes.all) {
    const auto [entry, is_new] = positions.try_emplace(key, all.size());
    if (is_new) all.push_back(key);
    final_class_.push_back(entry->second);
  }
  sized.get();
  matched.get();
}

void Comparison::DiffClasses(v1::HeapDiff& diff) const {
  struct Change {
    uint64_t count = 0;
    uint64_t size = 0;
  };
  const std::vector<Class>& all = final_.classes.all;
  std::vector<Change> added(all.size()), removed(all.size());
  // An object has stayed only if it has a size in both snapshots, and the same class.
  const auto stayed = [&](NodeIndex before, NodeIndex after) {
    return before != kNone && after != kNone && baseline_.sizes[before] > 0 &&
           final_.sizes[after] > 0 &&
           final_class_[baseline_.classes.of_node[before]] == final_.classes.of_node[after];
  };
  const auto note = [](Change& change, uint32_t size) {
    change = {change.count + (size > 0 ? 1 : 0), change.size + size};
  };
  for (NodeIndex node = 0; node < final_.sizes.size(); ++node) {
    if (!stayed(matching_.in_baseline[node], node))
      note(added[final_.classes.of_node[node]], final_.sizes[node]);
  }
  for (NodeIndex node = 0; node < baseline_.sizes.size(); ++node) {
    if (stayed(node, matching_.in_final[node])) continue;
    note(removed[final_class_[baseline_.classes.of_node[node]]], baseline_.sizes[node]);
  }

  for (ClassIndex index = 0; index < all.size(); ++index) {
    if (added[index].count == 0 && removed[index].count == 0) continue;
    v1::HeapDiff::Class& row = *diff.add_classes();
    row.set_name(ValidUtf8(all[index].name));
    row.set_location(all[index].Location());
    row.set_added_count(added[index].count);
    row.set_removed_count(removed[index].count);
    row.set_added_size(static_cast<double>(added[index].size));
    row.set_removed_size(static_cast<double>(removed[index].size));
    row.set_size_delta(row.added_size() - row.removed_size());
  }
  std::stable_sort(diff.mutable_classes()->pointer_begin(), diff.mutable_classes()->pointer_end(),
                   [](const auto* a, const auto* b) { return a->size_delta() > b->size_delta(); });
}

v1::HeapDiff Comparison::Diff() const {
  auto before = Meanwhile([&] { return std::make_unique<PathTree>(baseline_.snapshot); });
  auto after = Meanwhile([&] { return std::make_unique<PathTree>(final_.snapshot); });
  v1::HeapDiff diff;
  DiffClasses(diff);
  for (std::string& doubt : DoubtsAbout(baseline_.snapshot, final_.snapshot, matching_))
    diff.add_warnings(std::move(doubt));
  for (v1::Finding& finding : FindCauses(*before.get(), *after.get(), final_.classes, matching_)) {
    *diff.add_findings() = std::move(finding);
  }
  return diff;
}

std::vector<v1::Explanation::Constructor> Comparison::GrownConstructors(size_t at_most) const {
  std::map<std::string, v1::Explanation::Constructor> by_name;
  std::set<std::string> of_browser;
  for (const auto& [side, sign] : {std::pair{&baseline_, -1.0}, {&final_, 1.0}}) {
    const DominatorTree tree = BuildDominatorTree(side->snapshot, WeakPairs(side->snapshot));
    const std::vector<ClassTotal> totals =
        TotalByClass(side->classes, side->sizes, tree, RetainedSizes(tree, side->sizes));
    const Column<Role> roles = RolesOf(side->snapshot);
    std::vector<bool> visible(totals.size());
    for (NodeIndex node = 0; node < roles.size(); ++node) {
      if (!IsVisible(roles[node])) continue;
      const bool native = side->snapshot.type[node] == NodeType::kNative && !IsDomNode(roles[node]);
      // Chrome's own timing records look like the page's objects, but no script has them.
      if (native && side->snapshot.Follow(node, "map") == kNone) continue;
      visible[side->classes.of_node[node]] = true;
      if (native) of_browser.emplace(PlainName(side->classes.NameOf(node)));
    }
    for (ClassIndex index = 0; index < totals.size(); ++index) {
      if (!visible[index]) continue;
      v1::Explanation::Constructor& grown =
          by_name[std::string(PlainName(side->classes.all[index].name))];
      grown.set_count(grown.count() + sign * static_cast<double>(totals[index].count));
      grown.set_retained_size(grown.retained_size() +
                              sign * static_cast<double>(totals[index].retained_size));
    }
  }

  std::vector<v1::Explanation::Constructor> grown;
  for (auto& [name, constructor] : by_name) {
    constructor.set_name(OneLine(name));
    // Nor do the objects that merely hold those records count, such as `performance`.
    if (constructor.retained_size() > 0 && (constructor.count() > 0 || !of_browser.contains(name)))
      grown.push_back(constructor);
  }
  double most = 0;
  for (const auto& row : grown) most = std::max(most, row.retained_size());
  std::erase_if(grown, [&](const auto& row) { return row.retained_size() < most / 200; });
  // Every owner on the way to a leak grows by its size, so those that multiply are chosen first.
  std::ranges::stable_sort(grown, std::greater(), [](const auto& row) {
    return std::pair(row.count() > 0, row.retained_size());
  });
  grown.resize(std::min(grown.size(), at_most));
  std::ranges::stable_sort(grown, std::greater(), &v1::Explanation::Constructor::retained_size);
  return grown;
}

}  // namespace leakfarm::heap
