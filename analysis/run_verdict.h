#pragma once

#include <vector>

#include "absl/strings/string_view.h"
#include "analysis/growth.h"
#include "proto/run.pb.h"

namespace leakfarm {

// A metric's samples in one run; empty if it has none.
std::vector<Point> CurveOf(const v1::Measurement& run, absl::string_view metric);

// The iteration of its last sample.
int IterationsOf(const v1::Measurement& run);

// What one run says of one metric, from its raw samples alone. The agent asks this to know when to
// stop and the coordinator to get the figure, so the two cannot disagree.
Growth JudgeMetric(const v1::Measurement& run, absl::string_view metric);

// Whether any metric has this verdict.
bool AnyMetricIs(const v1::Measurement& run, v1::Verdict verdict);

// Whether the metric looked like a leak, and fell when the page rested. Its growth may then be only
// timers that the iterations outran, which takes a second rested sample to tell.
bool FellAtRest(const v1::Measurement& run, absl::string_view metric);
// Whether any did.
bool RestReleasedGrowth(const v1::Measurement& run);

}  // namespace leakfarm
