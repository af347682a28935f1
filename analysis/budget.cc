#include "analysis/budget.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "analysis/conditions.h"
#include "analysis/metrics.h"
#include "analysis/statistics.h"

namespace leakfarm {
namespace {

// Coarser rounding would give away the sensitivity that the confirming runs buy.
double RoundUpToThreeFigures(double value) {
  constexpr double kRepresentationError = 1e-9;
  const double exponent = std::floor(std::log10(value)) - 2;
  const double digits = std::ceil(value / std::pow(10, exponent) - kRepresentationError);
  // Negative powers of ten are inexact, so divide by a positive one.
  return exponent < 0 ? digits / std::pow(10, -exponent) : digits * std::pow(10, exponent);
}

std::string DescribeV8(absl::string_view flags) {
  return flags.empty() ? "stock V8" : absl::StrFormat("the V8 flags \"%s\"", flags);
}

}  // namespace

v1::MetricBudget ComputeBudget(absl::string_view metric, std::span<const double> runs,
                               v1::Profile profile) {
  const auto [mean, sigma] = SpreadOf(runs);
  v1::MetricBudget budget;
  budget.set_metric(std::string(metric));
  budget.set_limit(
      RoundUpToThreeFigures(mean + std::max({3 * sigma, 0.05 * mean, FloorOf(metric, profile)})));
  budget.set_mean(mean);
  budget.set_sigma(sigma);
  budget.mutable_runs()->Add(runs.begin(), runs.end());
  return budget;
}

v1::MetricBudget Ratchet(v1::MetricBudget fresh, const v1::MetricBudget* previous,
                         absl::string_view increase_reason) {
  if (previous == nullptr || fresh.limit() < previous->limit()) return fresh;
  if (fresh.limit() > previous->limit() && !increase_reason.empty()) {
    fresh.set_reason(std::string(increase_reason));
  } else {
    fresh.set_limit(previous->limit());
    fresh.set_reason(previous->reason());
  }
  return fresh;
}

const v1::MetricBudget* FindMetricBudget(const v1::Budget* budget, absl::string_view metric) {
  if (budget == nullptr) return nullptr;
  const auto found = std::ranges::find(budget->metrics(), metric, &v1::MetricBudget::metric);
  return found == budget->metrics().end() ? nullptr : &*found;
}

absl::Status CheckBudgetApplies(const v1::Budget& budget, const v1::Conditions& conditions) {
  const auto refuse = [&](const std::string& then, const std::string& now) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the budget of \"%s\" was calibrated with %s, and does not hold for %s",
                        budget.flow(), then, now));
  };
  const bool other_mode =
      budget.mode() != v1::MODE_UNSPECIFIED && budget.mode() != conditions.mode();
  if (other_mode ||
      !VersionMatches(conditions.chrome_version(), MajorVersion(budget.chrome_version()))) {
    return refuse(
        DescribeBrowser(budget.chrome_version(), other_mode ? budget.mode() : conditions.mode()),
        DescribeBrowser(conditions.chrome_version(), conditions.mode()));
  }
  if (budget.has_v8_flags() && budget.v8_flags() != V8Flags(conditions.v8())) {
    return refuse(DescribeV8(budget.v8_flags()), DescribeV8(V8Flags(conditions.v8())));
  }
  return absl::OkStatus();
}

}  // namespace leakfarm
