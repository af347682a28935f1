#pragma once

#include <span>

#include "analysis/statistics.h"
#include "proto/result.pb.h"

namespace leakfarm {

struct Growth {
  // VERDICT_INCONCLUSIVE means that more iterations are needed.
  v1::Verdict verdict = v1::VERDICT_INCONCLUSIVE;
  // Sustained growth, never negative. While inconclusive, the growth so far.
  double per_iteration = 0;
};

// Tells a leak from warm-up, a single step, a cache that has filled and noise, by the shape of a
// curve that starts at the baseline. Growth of at most `floor` an iteration is not a leak.
//
// A flat curve is stable from the protocol's least iterations on. A leak is proved at the horizon,
// or later if growth happens to have paused there; three times the horizon always gives a verdict.
// docs/method.md has the rules in prose.
Growth JudgeCurve(std::span<const Point> curve, const v1::Protocol& protocol, double floor);

// The earliest iteration whose growth still counts as sustained after `iterations` of them.
int SustainedFrom(int iterations, const v1::Protocol& protocol);

}  // namespace leakfarm
