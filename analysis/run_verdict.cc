#include "analysis/run_verdict.h"

#include <algorithm>

#include "analysis/metrics.h"

namespace leakfarm {
namespace {

std::vector<Point> FindCurve(const google::protobuf::RepeatedPtrField<v1::Series>& all,
                             absl::string_view metric) {
  std::vector<Point> curve;
  for (const v1::Series& series : all) {
    if (series.metric() != metric) continue;
    for (int i = 0; i < std::min(series.iterations_size(), series.values_size()); ++i) {
      curve.push_back({static_cast<double>(series.iterations(i)), series.values(i)});
    }
  }
  std::ranges::sort(curve, {}, &Point::iteration);
  return curve;
}

Growth JudgeByShape(const v1::Measurement& run, absl::string_view metric) {
  return JudgeCurve(CurveOf(run, metric), run.protocol(),
                    FloorOf(metric, run.protocol().profile()));
}

}  // namespace

bool FellAtRest(const v1::Measurement& run, absl::string_view metric) {
  const std::vector<Point> rested = FindCurve(run.rested(), metric);
  if (rested.empty()) return false;
  const Growth growth = JudgeByShape(run, metric);
  const Point last = CurveOf(run, metric).back();
  return growth.verdict == v1::VERDICT_LEAK &&
         last.value - rested.back().value > 0.1 * growth.per_iteration * last.iteration;
}

int IterationsOf(const v1::Measurement& run) {
  const std::vector<Point> curve = CurveOf(run, kJsHeapBytes);
  return curve.empty() ? 0 : static_cast<int>(curve.back().iteration);
}

std::vector<Point> CurveOf(const v1::Measurement& run, absl::string_view metric) {
  return FindCurve(run.series(), metric);
}

Growth JudgeMetric(const v1::Measurement& run, absl::string_view metric) {
  const Growth growth = JudgeByShape(run, metric);
  const std::vector<Point> rested = FindCurve(run.rested(), metric);
  if (rested.size() < 2 || !FellAtRest(run, metric)) return growth;
  const double rate = std::clamp(Rate(rested.front(), rested.back()), 0.0, growth.per_iteration);
  const bool leaks = rate > FloorOf(metric, run.protocol().profile());
  return {leaks ? v1::VERDICT_LEAK : v1::VERDICT_STABLE, rate};
}

bool AnyMetricIs(const v1::Measurement& run, v1::Verdict verdict) {
  return std::ranges::any_of(run.series(), [&](const v1::Series& series) {
    return JudgeMetric(run, series.metric()).verdict == verdict;
  });
}

bool RestReleasedGrowth(const v1::Measurement& run) {
  return std::ranges::any_of(
      run.series(), [&](const v1::Series& series) { return FellAtRest(run, series.metric()); });
}

}  // namespace leakfarm
