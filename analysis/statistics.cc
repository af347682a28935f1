#include "analysis/statistics.h"

#include <algorithm>
#include <cmath>

namespace leakfarm {

Spread SpreadOf(std::span<const double> values) {
  // Welford's method, which gives equal values a sigma of exactly 0.
  double mean = 0, squares = 0, count = 0;
  for (const double value : values) {
    const double offset = value - mean;
    mean += offset / ++count;
    squares += offset * (value - mean);
  }
  return {.mean = mean, .sigma = count > 1 ? std::sqrt(squares / (count - 1)) : 0};
}

double LowerMedian(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

Line FitLine(std::span<const Point> points) {
  const auto count = static_cast<double>(points.size());
  Point centre;
  for (const Point& point : points) {
    centre.iteration += point.iteration;
    centre.value += point.value;
  }
  double xx = 0, xy = 0, yy = 0;
  for (const Point& point : points) {
    const double x = point.iteration - centre.iteration / count;
    const double y = point.value - centre.value / count;
    xx += x * x;
    xy += x * y;
    yy += y * y;
  }
  const double residual = std::max(0.0, yy - xy * xy / xx);
  return {.slope = xy / xx,
          .error = count > 2 ? std::sqrt(residual / (count - 2) / xx) : 0,
          .fit = yy > 0 ? 1 - residual / yy : 1};
}

}  // namespace leakfarm
