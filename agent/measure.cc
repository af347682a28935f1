#include "agent/measure.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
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

class Run {
 public:
  Run(const TargetOpener& open_target, const v1::Protocol& protocol)
      : open_target_(open_target),
        deadline_(absl::Now() + absl::Seconds(protocol.time_limit_seconds())) {
    *run_.mutable_protocol() = protocol;
  }

  RunOutcome Measure(const std::function<void(int)>& progress) && {
    std::optional<std::string> screenshot;
    const absl::Status status = SampleUntilDecided(progress);
    if (!status.ok()) {
      run_.mutable_failure()->set_message(std::string(status.message()));
      run_.mutable_failure()->set_machine_fault(absl::IsUnavailable(status));
    }
    if (target_ != nullptr) {
      target_->Audit(run_);
      if (!status.ok()) screenshot = target_->Screenshot();
    }
    // Whatever goes wrong here leaves the leak standing, as measured.
    if (status.ok() && AnyMetricIs(run_, v1::VERDICT_LEAK)) TakeRestedSamples().IgnoreError();
    return {std::move(run_), std::move(screenshot)};
  }

 private:
  absl::Status Start() {
    target_.reset();
    iteration_ = -run_.protocol().warmup();
    ASSIGN_OR_RETURN(target_, open_target_());
    RETURN_IF_ERROR(target_->SetUp());
    return IterateTo(0);
  }

  // Stops short at the time limit.
  absl::Status IterateTo(int goal) {
    for (; iteration_ < goal && absl::Now() < deadline_; ++iteration_) {
      if (const absl::Status status = target_->Iterate(); !status.ok()) {
        const std::string when =
            iteration_ < 0
                ? absl::StrCat("warm-up iteration ", run_.protocol().warmup() + iteration_ + 1)
                : absl::StrCat("iteration ", iteration_ + 1);
        return {status.code(), absl::StrCat(status.message(), " (", when, ")")};
      }
    }
    return absl::OkStatus();
  }

  absl::Status SampleUntilDecided(const std::function<void(int)>& progress) {
    RETURN_IF_ERROR(Start());
    if (iteration_ < 0) {
      return absl::DeadlineExceededError("the time limit came before the end of the warm-up");
    }
    ASSIGN_OR_RETURN(const Sample baseline, TakeStillSample(*target_));
    Record(baseline, 0, *run_.mutable_series());
    while (AnyMetricIs(run_, v1::VERDICT_INCONCLUSIVE)) {
      const int sampled = iteration_;
      RETURN_IF_ERROR(IterateTo(NextSampleAt(iteration_, run_.protocol())));
      if (iteration_ == sampled) break;
      ASSIGN_OR_RETURN(const Sample sample, target_->TakeSample());
      Record(sample, iteration_, *run_.mutable_series());
      progress(iteration_);
    }
    return absl::OkStatus();
  }

  // We iterate so much faster than a person that a toast's five-second timer outlasts the whole
  // run, and what it holds looks like a leak. If resting releases memory, a second target rests
  // after fewer iterations, and the difference between the two is what really stays.
  absl::Status TakeRestedSamples() {
    RETURN_IF_ERROR(TakeRestedSample());
    if (!RestReleasedGrowth(run_)) return absl::OkStatus();
    const int earlier = SustainedFrom(iteration_, run_.protocol());
    RETURN_IF_ERROR(Start());
    RETURN_IF_ERROR(IterateTo(earlier));
    return iteration_ == earlier ? TakeRestedSample() : absl::OkStatus();
  }

  absl::Status TakeRestedSample() {
    ASSIGN_OR_RETURN(const Sample sample, target_->TakeRestedSample());
    Record(sample, iteration_, *run_.mutable_rested());
    return absl::OkStatus();
  }

  const TargetOpener& open_target_;
  const absl::Time deadline_;
  v1::Measurement run_;
  std::unique_ptr<Target> target_;
  // Iterations since the baseline; negative during the warm-up.
  int iteration_ = 0;
};

}  // namespace

RunOutcome Measure(const TargetOpener& open_target, const v1::Protocol& protocol,
                   const std::function<void(int)>& progress) {
  const absl::Time start = absl::Now();
  RunOutcome outcome = Run(open_target, protocol).Measure(progress);
  outcome.measurement.set_duration_seconds(absl::ToDoubleSeconds(absl::Now() - start));
  return outcome;
}

}  // namespace leakfarm
