#pragma once

#include <string>
#include <vector>

#include "proto/result.pb.h"

namespace leakfarm {

// A metric's growth since the baseline, as the `points` of SVG polylines in a box of 400 by 140.
struct Chart {
  // One for each run.
  std::vector<std::string> curves;
  // The growth that the budget allows or, without one, the floor.
  std::string limit;
  // What the box's edges stand for.
  double top = 0;
  double bottom = 0;
  int iterations = 0;
};
Chart ChartOf(const v1::FlowResult& flow, const v1::MetricResult& metric);

// The same as a row of block characters, for the run that shows it best.
std::string SparklineOf(const v1::FlowResult& flow, const v1::MetricResult& metric);

}  // namespace leakfarm
