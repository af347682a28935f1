#include "analysis/flow_plan.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/aggregate.h"
#include "analysis/budget.h"
#include "analysis/conditions.h"
#include "analysis/follow_up.h"
#include "analysis/metrics.h"
#include "analysis/protocol.h"
#include "analysis/run_verdict.h"

namespace leakfarm {
namespace {

using Runs = std::span<const v1::Measurement>;

constexpr int kCalibrationRuns = 5;
constexpr int kConfirmingRuns = 5;
constexpr int kLongerWarmupsAtMost = 3;
constexpr std::array kTrialLengths = {10, 20, 50};

FlowPlan PlanCheck(const FlowTask& task, Runs runs, v1::FlowResult result) {
  const v1::Protocol protocol = ProtocolFor(task.flow, task.job.profile(), task.budget);
  const int first_runs = std::max(1, task.job.runs());
  if (runs.empty()) return MoreRuns(first_runs, protocol);

  result.set_confirmed(std::ssize(runs) > first_runs);
  Aggregate(runs, result.confirmed() ? kConfirmingRuns : first_runs, task.budget, result);
  // Mean + 3 sigma from five runs fails 2.6% of clean runs, so one run over budget proves nothing.
  const bool over_budget = std::ranges::any_of(result.metrics(), [](const auto& metric) {
    return metric.budgeted() && !metric.passed() && metric.verdict() != v1::VERDICT_INCONCLUSIVE;
  });
  if (over_budget && !result.confirmed())
    return MoreRuns(kConfirmingRuns, ConfirmingProtocol(runs[0], result));
  return result;
}

v1::WarmupTrial TrialOf(const v1::Measurement& run) {
  v1::WarmupTrial trial;
  trial.set_warmup(run.protocol().warmup());
  const std::vector<Point> curve = CurveOf(run, kJsHeapBytes);
  for (const Point& point : curve) {
    if (std::ranges::count(kTrialLengths, point.iteration) == 0) continue;
    v1::WarmupTrial::Figure& figure = *trial.add_figures();
    figure.set_iterations(static_cast<int>(point.iteration));
    figure.set_per_iteration(Rate(curve[0], point));
  }
  if (trial.figures_size() == std::ssize(kTrialLengths)) {
    const double first = trial.figures(0).per_iteration();
    const double second = trial.figures(1).per_iteration();
    const double third = trial.figures(2).per_iteration();
    trial.set_falling(first > second && second > third && third < 0.6 * first &&
                      first - third > FloorOf(kJsHeapBytes, run.protocol().profile()));
  }
  return trial;
}

v1::Budget NewBudget(const FlowTask& task, const v1::Protocol& protocol,
                     const v1::FlowResult& measured) {
  v1::Budget budget;
  budget.set_flow(task.flow.name());
  budget.set_profile(protocol.profile());
  budget.set_warmup(protocol.warmup());
  budget.set_iterations(protocol.iterations());
  budget.set_chrome_version(task.conditions.chrome_version());
  budget.set_mode(task.conditions.mode());
  budget.set_v8_flags(V8Flags(task.conditions.v8()));
  budget.set_date(task.date);
  budget.set_build(task.job.build());
  for (const v1::MetricResult& metric : measured.metrics()) {
    const std::span figures(metric.runs().data(), metric.runs_size());
    *budget.add_metrics() = Ratchet(ComputeBudget(metric.name(), figures, protocol.profile()),
                                    FindMetricBudget(task.budget, metric.name()),
                                    task.job.calibrate().increase_reason());
  }
  return budget;
}

v1::Protocol TrialProtocol(v1::Protocol protocol) {
  protocol.set_iterations(std::max(protocol.iterations(), kTrialLengths.back()));
  protocol.set_horizon(std::max(protocol.horizon(), protocol.iterations()));
  return protocol;
}

bool Leaks(const v1::Measurement& run) { return AnyMetricIs(run, v1::VERDICT_LEAK); }

// A long trial run goes first, and again until the warm-up is long enough. The last trial is one of
// the runs that make the budget. The first has some others beside it, since it is usually the last.
FlowPlan PlanCalibration(const FlowTask& task, Runs runs, v1::FlowResult result) {
  const int wanted = task.job.runs() > 0 ? task.job.runs() : kCalibrationRuns;
  v1::Protocol protocol = ProtocolFor(task.flow, task.job.profile(), nullptr);
  Runs batch;
  for (size_t size = 1 + (wanted - 1) / 2;; runs = runs.subspan(std::exchange(size, 1))) {
    if (runs.empty()) {
      MoreRuns more(size, protocol);
      more[0] = TrialProtocol(protocol);
      return more;
    }
    batch = runs.first(size);
    const v1::WarmupTrial& trial = *result.add_warmup_trials() = TrialOf(*std::ranges::max_element(
        batch, {}, [](const v1::Measurement& run) { return run.protocol().iterations(); }));
    if (!trial.falling() || result.warmup_trials_size() > kLongerWarmupsAtMost) break;
    protocol.set_warmup(std::max(10, 2 * protocol.warmup()));
  }
  // A shorter run can end before growth that is rare or starts late, and read 0.
  if (std::ranges::any_of(batch, Leaks)) {
    protocol = TrialProtocol(protocol);
    if (!std::ranges::all_of(batch, Leaks)) runs = runs.subspan(batch.size());
  }

  const int missing = wanted - static_cast<int>(runs.size());
  if (missing > 0 && (runs.empty() || !AnyMetricIs(runs[0], v1::VERDICT_INCONCLUSIVE)))
    return MoreRuns(missing, protocol);
  Aggregate(runs, runs.size(), nullptr, result);
  if (std::ranges::count(result.metrics(), v1::VERDICT_INCONCLUSIVE, &v1::MetricResult::verdict)) {
    result.set_verdict(v1::VERDICT_INCONCLUSIVE);
    return result;
  }
  v1::Budget budget = NewBudget(task, protocol, result);
  Aggregate(runs, runs.size(), &budget, result);
  if (result.passed()) *result.mutable_new_budget() = std::move(budget);
  return result;
}

FlowPlan PlanMeasuring(const FlowTask& task, Runs runs) {
  v1::FlowResult result;
  result.set_name(task.flow.name());
  if (const auto failed = std::ranges::find_if(runs, &v1::Measurement::has_failure);
      failed != runs.end()) {
    result.set_verdict(v1::VERDICT_FAILED);
    *result.mutable_failure() = failed->failure();
    return result;
  }
  return task.job.has_calibrate() ? PlanCalibration(task, runs, std::move(result))
                                  : PlanCheck(task, runs, std::move(result));
}

bool NeedsExplaining(const FlowTask& task, const v1::FlowResult& result) {
  const bool leaks = result.verdict() == v1::VERDICT_LEAK;
  if (result.passed()) return leaks && task.job.has_calibrate();
  return leaks || result.verdict() == v1::VERDICT_STABLE;
}

}  // namespace

FlowPlan PlanFlow(const FlowTask& task, Runs runs) {
  const bool explained = !runs.empty() && runs.back().protocol().has_explain();
  FlowPlan plan = PlanMeasuring(task, explained ? runs.first(runs.size() - 1) : runs);
  auto* result = std::get_if<v1::FlowResult>(&plan);
  if (result == nullptr || !NeedsExplaining(task, *result)) return plan;
  if (!explained) return MoreRuns(1, ExplainingProtocol(runs));
  AddExplanation(runs.back(), *result);
  return plan;
}

}  // namespace leakfarm
