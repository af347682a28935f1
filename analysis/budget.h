#pragma once

#include <span>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "proto/budget.pb.h"

namespace leakfarm {

// mean + max(3 sigma, 5% of the mean, the metric's floor), rounded up to three figures.
v1::MetricBudget ComputeBudget(absl::string_view metric, std::span<const double> runs,
                               v1::Profile profile);

// The budget that follows `previous` (which may be null) once a calibration has computed `fresh`.
// A limit goes down freely, and up only for an `increase_reason` that is not empty.
v1::MetricBudget Ratchet(v1::MetricBudget fresh, const v1::MetricBudget* previous,
                         absl::string_view increase_reason);

// Null if `budget` is null or has no limit for `metric`.
const v1::MetricBudget* FindMetricBudget(const v1::Budget* budget, absl::string_view metric);

// InvalidArgument, naming the difference, if `budget` was calibrated in another mode, V8 setting
// or major Chrome version.
absl::Status CheckBudgetApplies(const v1::Budget& budget, const v1::Conditions& conditions);

}  // namespace leakfarm
