#include "agent/measure.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "analysis/metrics.h"
#include "analysis/protocol.h"
#include "analysis/run_verdict.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

// The heap is still when it has moved by no more than this after being left alone for this long.
constexpr double kStillBytes = 64;
constexpr absl::Duration kStillFor = absl::Milliseconds(20);
constexpr absl::Duration kStillnessTimeout = absl::Seconds(5);

void Record(const Sample& sample, int iteration,
            google::protobuf::RepeatedPtrField<v1::Series>& all) {
  for (int i = 0; i < std::ssize(sample); ++i) {
    v1::Series& series = i < all.size() ? all[i] : *all.Add();
    series.set_target(sample[i].target);
    series.set_metric(sample[i].metric);
    series.add_iterations(iteration);
    series.add_values(sample[i].value);
  }
}

// Samples until the heap stays within the range that it has had, so that a page which polls
// passes and one which is still loading, or grows by itself, does not.
absl::StatusOr<Sample> TakeStillSample(Target& target) {
  ASSIGN_OR_RETURN(Sample sample, target.TakeSample());
  const double first = sample[0].value;
  double lowest = first, highest = first;
  const absl::Time start = absl::Now();
  for (absl::Duration pause = kStillFor; absl::Now() - start < kStillnessTimeout; pause *= 1.5) {
    RETURN_IF_ERROR(target.Idle(pause));
    ASSIGN_OR_RETURN(sample, target.TakeSample());
    const double heap = sample[0].value;
    if (heap >= lowest - kStillBytes && heap <= highest + kStillBytes) return sample;
    lowest = std::min(lowest, heap);
    highest = std::max(highest, heap);
  }
  return absl::AbortedError(absl::StrFormat(
      "the heap did not hold still before the baseline: with no input it changed by %s in %.0f s, "
      "so growth cannot be put down to the flow",
      FormatAmount(kJsHeapBytes, sample[0].value - first),
      absl::ToDoubleSeconds(absl::Now() - start)));
}

absl::Status SampleUntilDecided(Repeater& repeater, const std::function<void(int)>& progress,
                                v1::Measurement& run) {
  RETURN_IF_ERROR(repeater.Start());
  ASSIGN_OR_RETURN(const Sample baseline, TakeStillSample(*repeater.target()));
  Record(baseline, 0, *run.mutable_series());
  while (AnyMetricIs(run, v1::VERDICT_INCONCLUSIVE)) {
    const int sampled = repeater.iteration();
    RETURN_IF_ERROR(repeater.IterateToward(NextSampleAt(sampled, run.protocol())));
    if (repeater.iteration() == sampled) break;
    ASSIGN_OR_RETURN(const Sample sample, repeater.target()->TakeSample());
    Record(sample, repeater.iteration(), *run.mutable_series());
    progress(repeater.iteration());
  }
  return absl::OkStatus();
}

absl::Status TakeRestedSample(Repeater& repeater, v1::Measurement& run) {
  ASSIGN_OR_RETURN(const Sample sample, repeater.target()->TakeRestedSample());
  Record(sample, repeater.iteration(), *run.mutable_rested());
  return absl::OkStatus();
}

// We iterate so much faster than a person that a toast's five-second timer outlasts the whole run,
// and what it holds looks like a leak. If resting releases memory, a second target rests after
// fewer iterations, and the difference between the two is what really stays.
absl::Status TakeRestedSamples(Repeater& repeater, v1::Measurement& run) {
  RETURN_IF_ERROR(TakeRestedSample(repeater, run));
  if (!RestReleasedGrowth(run)) return absl::OkStatus();
  const int earlier = SustainedFrom(repeater.iteration(), run.protocol());
  RETURN_IF_ERROR(repeater.Start());
  RETURN_IF_ERROR(repeater.IterateTo(earlier));
  return TakeRestedSample(repeater, run);
}

}  // namespace

RunOutcome Measure(const TargetOpener& open_target, const v1::Protocol& protocol,
                   const std::function<void(int)>& progress) {
  RunOutcome outcome;
  v1::Measurement& run = outcome.measurement;
  *run.mutable_protocol() = protocol;
  Repeater repeater(open_target, protocol);
  const absl::Status status = SampleUntilDecided(repeater, progress, run);
  if (!status.ok()) *run.mutable_failure() = FailureOf(status);
  if (Target* target = repeater.target()) {
    target->Audit(run);
    if (!status.ok()) outcome.screenshot = target->Screenshot();
  }
  // Whatever goes wrong here leaves the leak standing, as measured.
  if (status.ok() && AnyMetricIs(run, v1::VERDICT_LEAK))
    TakeRestedSamples(repeater, run).IgnoreError();
  return outcome;
}

}  // namespace leakfarm
