#pragma once

#include <span>
#include <vector>

namespace leakfarm {

struct Spread {
  double mean = 0;
  // The sample standard deviation (n - 1); 0 for fewer than two values.
  double sigma = 0;
};
Spread SpreadOf(std::span<const double> values);

// The lower of the two middle values when there is no single one. `values` is not empty.
double LowerMedian(std::vector<double> values);

// A metric's value after some iterations.
struct Point {
  double iteration = 0;
  double value = 0;
};

// The slope of the line through two points.
inline double Rate(const Point& from, const Point& to) {
  return (to.value - from.value) / (to.iteration - from.iteration);
}

// A least-squares line through at least two points.
struct Line {
  double slope = 0;
  // The standard error of the slope.
  double error = 0;
  // The share of the variance that the line explains, from 0 to 1.
  double fit = 1;
};
Line FitLine(std::span<const Point> points);

}  // namespace leakfarm
