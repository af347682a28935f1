#include "analysis/metrics.h"

#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "re2/re2.h"

namespace leakfarm {

bool IsInBytes(absl::string_view metric) { return absl::EndsWith(metric, "_bytes"); }

double FloorOf(absl::string_view metric, v1::Profile profile) {
  const bool nightly = profile == v1::PROFILE_NIGHTLY;
  if (IsInBytes(metric)) return nightly ? 8 : 32;
  return nightly ? 0.01 : 0.05;
}

std::string MetricLabel(absl::string_view metric) {
  if (metric == kJsHeapBytes) return "JS heap";
  if (metric == kArrayBufferBytes) return "ArrayBuffers";
  if (metric == kDomNodes) return "DOM nodes";
  return std::string(metric);
}

std::string FormatAmount(absl::string_view metric, double amount) {
  constexpr double kRoundsToFourFigures = 999.5;
  if (!IsInBytes(metric)) {
    return amount < kRoundsToFourFigures ? absl::StrFormat("%.3g", amount)
                                         : absl::StrFormat("%.0f", amount);
  }
  constexpr std::array kUnits = {"B", "KB", "MB", "GB", "TB"};
  size_t unit = 0;
  for (; std::abs(amount) >= kRoundsToFourFigures && unit + 1 < kUnits.size(); ++unit) {
    amount /= 1000;
  }
  // Adding 0 turns a negative zero into a plain one.
  if (unit == 0 && std::abs(amount) < 1) amount = std::round(amount * 100) / 100 + 0.0;
  return absl::StrFormat("%.3g %s", amount, kUnits[unit]);
}

absl::StatusOr<double> ParseAmount(absl::string_view metric, absl::string_view text) {
  static const RE2 kAmount(R"(\+?([0-9_.]+(?:e[-+]?\d+)?)[\s\p{Zs}]*([a-z]*))");
  static const std::map<std::string, double> kUnits = {
      {"", 1},     {"b", 1},    {"byte", 1},      {"bytes", 1},     {"kb", 1e3},
      {"mb", 1e6}, {"gb", 1e9}, {"kib", 1 << 10}, {"mib", 1 << 20}, {"gib", 1 << 30}};
  std::string digits, unit;
  double number = 0;
  if (RE2::FullMatch(absl::AsciiStrToLower(absl::StripAsciiWhitespace(text)), kAmount, &digits,
                     &unit) &&
      absl::SimpleAtod(absl::StrReplaceAll(digits, {{"_", ""}}), &number) &&
      std::isfinite(number) && (IsInBytes(metric) ? kUnits.contains(unit) : unit.empty())) {
    // Rounding undoes the error of products such as 1.15 * 1000.
    return std::round(number * kUnits.at(unit) * 1e6) / 1e6;
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "\"%s\" is not %s, with a point for decimals and no thousands separator", text,
      IsInBytes(metric) ? "a size such as 500 B, 120 KB or 1.5 MB" : "a count such as 3 or 0.5"));
}

}  // namespace leakfarm
