#include "agent/explain.h"

#include <algorithm>

#include "agent/scripts.h"
#include "analysis/heap/comparison.h"
#include "analysis/heap/compressed_file.h"
#include "analysis/heap/findings.h"
#include "analysis/metrics.h"
#include "analysis/source/originals.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

constexpr size_t kConstructors = 5;
constexpr size_t kFramesAtMost = 12;

using Stack = std::vector<Inspector::Frame>;

absl::Status SaveSnapshot(Inspector& inspector, const std::filesystem::path& file) {
  heap::CompressedWriter writer(file);
  RETURN_IF_ERROR(inspector.Snapshot([&](absl::string_view text) { writer.Write(text); }));
  return writer.Close();
}

absl::Status TakeSnapshots(Repeater& repeater, const v1::Protocol::Explain& plan,
                           const ExplainFiles& files) {
  RETURN_IF_ERROR(repeater.Start());
  Target& target = *repeater.target();
  RETURN_IF_ERROR(repeater.IterateTo(plan.baseline_at()));
  // A sample also releases what the browser keeps for the page.
  RETURN_IF_ERROR(target.TakeSample().status());
  RETURN_IF_ERROR(SaveSnapshot(target.inspector(), files.baseline));
  RETURN_IF_ERROR(target.inspector().TrackAllocations());
  RETURN_IF_ERROR(repeater.IterateTo(plan.final_at()));
  RETURN_IF_ERROR(target.TakeSample().status());
  if (plan.rest()) RETURN_IF_ERROR(target.TakeRestedSample().status());
  return SaveSnapshot(target.inspector(), files.final);
}

absl::StatusOr<v1::Measurement> Compare(const ExplainFiles& files, const v1::Protocol& protocol) {
  const int iterations = protocol.explain().final_at() - protocol.explain().baseline_at();
  ASSIGN_OR_RETURN(const auto comparison, heap::Comparison::Load(files.baseline, files.final));
  v1::Measurement run;
  run.mutable_explanation()->set_iterations(iterations);
  for (v1::Explanation::Constructor& grown : comparison->GrownConstructors(kConstructors)) {
    grown.set_count(grown.count() / iterations);
    grown.set_retained_size(grown.retained_size() / iterations);
    *run.mutable_explanation()->add_constructors() = std::move(grown);
  }
  v1::HeapDiff diff = comparison->Diff();
  for (v1::Finding& finding : *diff.mutable_findings()) {
    finding.set_size(finding.size() / iterations);
    bool matters = false;
    for (auto& [metric, amount] : *finding.mutable_growth()) {
      amount /= iterations;
      matters |= amount > FloorOf(metric, protocol.profile()) / 2;
    }
    if (matters) *run.add_findings() = std::move(finding);
  }
  return run;
}

// Iterates until each holder has been added to, for as long as the rarest growth can take.
std::vector<Stack> WatchHolders(Repeater& repeater, const v1::Measurement& run, int iterations) {
  std::vector<Stack> stacks(run.findings_size());
  std::vector<Inspector::StackReader> readers;
  for (const v1::Finding& finding : run.findings())
    readers.push_back(repeater.target()->inspector().Watch(finding));
  const auto waiting = [&] {
    return std::ranges::any_of(readers, [](const auto& reader) { return reader != nullptr; });
  };
  const auto read = [&] {
    for (size_t i = 0; i < readers.size(); ++i) {
      if (readers[i] != nullptr) stacks[i] = readers[i]();
      if (!stacks[i].empty()) readers[i] = nullptr;
    }
  };
  for (int i = 0; i < iterations && waiting() && repeater.IterateTo(repeater.iteration() + 1).ok();
       ++i)
    read();
  // The addition may be on a timer, which the iterations have outrun.
  if (iterations > 0 && waiting() && repeater.target()->TakeRestedSample().ok()) read();
  return stacks;
}

}  // namespace

absl::StatusOr<v1::Measurement> Explain(const TargetOpener& open_target,
                                        const v1::Protocol& protocol, const ExplainFiles& files) {
  Repeater repeater(open_target, protocol);
  RETURN_IF_ERROR(TakeSnapshots(repeater, protocol.explain(), files));
  ASSIGN_OR_RETURN(v1::Measurement run, Compare(files, protocol));

  Inspector& inspector = repeater.target()->inspector();
  for (v1::Finding& finding : *run.mutable_findings()) inspector.Describe(finding);
  const std::vector<Stack> stacks =
      WatchHolders(repeater, run, protocol.explain().rest() ? 0 : protocol.iterations());
  Scripts scripts(inspector, files.source_maps);
  for (int i = 0; i < run.findings_size(); ++i) {
    v1::Finding& finding = *run.mutable_findings(i);
    std::vector<v1::SourceLocation> function_starts;
    for (const Inspector::Frame& frame : stacks[i] | std::views::take(kFramesAtMost)) {
      *finding.add_grows_at() = frame.place;
      function_starts.push_back(frame.function_start);
    }
    RestoreOriginals(finding, std::move(function_starts),
                     [&](const v1::SourceLocation& place) { return scripts.Find(place); });
    finding.set_summary(heap::SummaryOf(finding));
  }
  return run;
}

}  // namespace leakfarm
