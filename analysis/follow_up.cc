#include "analysis/follow_up.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "analysis/metrics.h"
#include "analysis/run_verdict.h"

namespace leakfarm {
namespace {

constexpr std::array kShortHorizons = {20, 50};
constexpr double kStandsOutBytes = 500;

// Whether `run` would have had the same verdicts and figures, had it stopped at `horizon`.
bool WasAsClearAt(const v1::Measurement& run, int horizon) {
  if (horizon < run.protocol().iterations() || horizon >= run.protocol().horizon()) return false;
  v1::Measurement shorter = run;
  shorter.clear_rested();
  shorter.mutable_protocol()->set_horizon(horizon);
  for (v1::Series& series : *shorter.mutable_series()) {
    series.mutable_iterations()->Truncate(static_cast<int>(
        std::ranges::count_if(series.iterations(), [&](int at) { return at <= horizon; })));
  }
  return std::ranges::all_of(run.series(), [&](const v1::Series& series) {
    const Growth whole = JudgeMetric(run, series.metric()),
                 early = JudgeMetric(shorter, series.metric());
    const double tolerance =
        0.05 * std::max(whole.per_iteration, FloorOf(series.metric(), run.protocol().profile()));
    return early.verdict == whole.verdict &&
           std::abs(early.per_iteration - whole.per_iteration) <= tolerance;
  });
}

std::optional<int> NearestClearHorizon(const v1::Measurement& run, int at_least) {
  for (const int horizon : kShortHorizons) {
    if (horizon >= at_least && WasAsClearAt(run, horizon)) return horizon;
  }
  return std::nullopt;
}

}  // namespace

v1::Protocol ConfirmingProtocol(const v1::Measurement& run, const v1::FlowResult& result) {
  v1::Protocol protocol = run.protocol();
  const bool far_over = std::ranges::any_of(result.metrics(), [](const v1::MetricResult& metric) {
    return metric.budgeted() && metric.per_iteration() > 2 * metric.budget();
  });
  if (far_over) protocol.set_horizon(NearestClearHorizon(run, 0).value_or(protocol.horizon()));
  return protocol;
}

v1::Protocol ExplainingProtocol(std::span<const v1::Measurement> runs) {
  const v1::Measurement& run =
      *std::ranges::max_element(runs, {}, [](const v1::Measurement& candidate) {
        return std::pair(AnyMetricIs(candidate, v1::VERDICT_LEAK), IterationsOf(candidate));
      });
  v1::Protocol protocol = run.protocol();
  v1::Protocol::Explain& explain = *protocol.mutable_explain();
  // Snapshots need only enough iterations between them for the leak to stand out.
  const bool large = JudgeMetric(run, kJsHeapBytes).per_iteration > kStandsOutBytes;
  explain.set_final_at(NearestClearHorizon(run, large ? kShortHorizons[0] : kShortHorizons[1])
                           .value_or(IterationsOf(run)));
  explain.set_rest(RestReleasedGrowth(run));
  // Timers that are pending at the baseline would hide as much growth as they free.
  explain.set_baseline_at(explain.rest() ? 0 : SustainedFrom(explain.final_at(), protocol));
  return protocol;
}

void AddExplanation(const v1::Measurement& run, v1::FlowResult& result) {
  *result.mutable_explanation() = run.explanation();
  if (run.has_failure()) result.mutable_explanation()->set_error(run.failure().message());
  *result.mutable_findings() = run.findings();

  // Bytes where they are what is wrong, and else the first count that is.
  std::vector<const v1::MetricResult*> leaking;
  for (const v1::MetricResult& metric : result.metrics()) {
    const bool wrong =
        !metric.passed() || (result.passed() && metric.verdict() == v1::VERDICT_LEAK);
    if (wrong && (leaking.empty() || IsInBytes(metric.name()))) leaking.push_back(&metric);
  }
  for (v1::Finding& finding : *result.mutable_findings()) {
    double explained = 0, measured = 0;
    for (const v1::MetricResult* metric : leaking) {
      measured += metric->per_iteration();
      if (finding.growth().contains(metric->name()))
        explained += finding.growth().at(metric->name());
    }
    finding.set_share(measured > 0 ? std::min(1.0, explained / measured) : 0);
  }
  std::stable_sort(
      result.mutable_findings()->pointer_begin(), result.mutable_findings()->pointer_end(),
      [](const v1::Finding* a, const v1::Finding* b) { return a->share() > b->share(); });
}

}  // namespace leakfarm
