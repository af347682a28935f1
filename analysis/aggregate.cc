#include "analysis/aggregate.h"

#include <algorithm>
#include <vector>

#include "analysis/budget.h"
#include "analysis/metrics.h"
#include "analysis/run_verdict.h"

namespace leakfarm {
namespace {

v1::MetricResult AggregateMetric(const std::string& name, std::span<const v1::Measurement> runs,
                                 size_t deciding, const v1::MetricBudget* budget) {
  v1::MetricResult metric;
  metric.set_name(name);
  std::vector<v1::Verdict> verdicts;
  for (const v1::Measurement& run : runs) {
    const Growth growth = JudgeMetric(run, name);
    metric.add_runs(growth.per_iteration);
    verdicts.push_back(growth.verdict);
  }
  const Spread spread = SpreadOf(std::span(metric.runs().data(), runs.size()).last(deciding));
  metric.set_per_iteration(spread.mean);
  metric.set_stddev(spread.sigma);

  const auto count = [&](v1::Verdict verdict) {
    return static_cast<size_t>(std::ranges::count(std::span(verdicts).last(deciding), verdict));
  };
  const bool above_floor = spread.mean > FloorOf(name, runs[0].protocol().profile());
  if (2 * count(v1::VERDICT_LEAK) <= deciding && count(v1::VERDICT_INCONCLUSIVE) > 0) {
    metric.set_verdict(v1::VERDICT_INCONCLUSIVE);
  } else {
    metric.set_verdict(above_floor ? v1::VERDICT_LEAK : v1::VERDICT_STABLE);
  }

  if (budget == nullptr) {
    metric.set_passed(metric.verdict() == v1::VERDICT_STABLE);
  } else {
    metric.set_budgeted(true);
    metric.set_budget(budget->limit());
    metric.set_passed(spread.mean <= budget->limit() &&
                      metric.verdict() != v1::VERDICT_INCONCLUSIVE);
  }
  return metric;
}

}  // namespace

void Aggregate(std::span<const v1::Measurement> runs, size_t deciding, const v1::Budget* budget,
               v1::FlowResult& result) {
  result.clear_metrics();
  bool leaks = false, undecided = false, failed = false;
  for (const v1::Series& series : runs[0].series()) {
    const v1::MetricResult& metric = *result.add_metrics() =
        AggregateMetric(series.metric(), runs, deciding, FindMetricBudget(budget, series.metric()));
    const bool inconclusive = metric.verdict() == v1::VERDICT_INCONCLUSIVE;
    leaks |= metric.verdict() == v1::VERDICT_LEAK;
    undecided |= inconclusive;
    failed |= !metric.passed() && !inconclusive;
  }
  result.set_passed(!failed && !undecided);
  // One metric's failure decides the flow, whatever another leaves open.
  if (undecided && !failed) {
    result.set_verdict(v1::VERDICT_INCONCLUSIVE);
  } else {
    result.set_verdict(leaks ? v1::VERDICT_LEAK : v1::VERDICT_STABLE);
  }
}

}  // namespace leakfarm
