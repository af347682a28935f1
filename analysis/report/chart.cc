#include "analysis/report/chart.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "analysis/metrics.h"
#include "analysis/report/facts.h"
#include "analysis/run_verdict.h"

namespace leakfarm {

Chart ChartOf(const v1::FlowResult& flow, const v1::MetricResult& metric) {
  constexpr double kWidth = 400, kHeight = 140;
  constexpr int kCurvesAtMost = 10;
  Chart chart = {.iterations = 1};
  std::vector<std::vector<Point>> curves;
  for (int i = flow.measurements_size() - std::min(metric.runs_size(), kCurvesAtMost);
       i < flow.measurements_size(); ++i) {
    std::vector<Point>& curve = curves.emplace_back(CurveOf(flow.measurements(i), metric.name()));
    const double baseline = curve[0].value;
    for (Point& point : curve) {
      point.value -= baseline;
      chart.top = std::max(chart.top, point.value);
      chart.bottom = std::min(chart.bottom, point.value);
    }
    chart.iterations = std::max(chart.iterations, IterationsOf(flow.measurements(i)));
  }
  const double floor = FloorOf(metric.name(), flow.measurements(0).protocol().profile());
  const Point allowed = {1.0 * chart.iterations,
                         (metric.budgeted() ? metric.budget() : floor) * chart.iterations};
  chart.top = std::max({chart.top, allowed.value, floor});

  const auto points = [&](const std::vector<Point>& curve) {
    std::string text;
    for (const Point& point : curve) {
      absl::StrAppendFormat(&text, "%.1f,%.1f ", kWidth * point.iteration / chart.iterations,
                            kHeight * (chart.top - point.value) / (chart.top - chart.bottom));
    }
    return text;
  };
  chart.limit = points({{}, allowed});
  std::ranges::transform(curves, std::back_inserter(chart.curves), points);
  return chart;
}

std::string SparklineOf(const v1::FlowResult& flow, const v1::MetricResult& metric) {
  constexpr std::array kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr int kWidth = 20;
  const v1::Measurement& run = TellingRun(flow, metric);
  const std::vector<Point> points = CurveOf(run, metric.name());
  const auto [low, high] = std::ranges::minmax(points, {}, &Point::value);
  const double length = std::max(1.0, points.back().iteration);
  // At least what the least leak would gain, so that a few bytes stay flat.
  const double height =
      std::max(high.value - low.value, FloorOf(metric.name(), run.protocol().profile()) * length);
  std::string line;
  size_t at = 0;
  for (int cell = 0; cell < kWidth; ++cell) {
    while (at + 1 < points.size() && points[at + 1].iteration <= length * cell / (kWidth - 1)) ++at;
    line += kBars.at(static_cast<size_t>((points[at].value - low.value) / height * 7.99));
  }
  return line;
}

}  // namespace leakfarm
