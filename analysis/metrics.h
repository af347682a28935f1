#pragma once

#include <array>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "proto/run.pb.h"

namespace leakfarm {

inline constexpr char kJsHeapBytes[] = "js_heap_bytes";
inline constexpr char kArrayBufferBytes[] = "array_buffer_bytes";
inline constexpr char kDomNodes[] = "dom_nodes";
inline constexpr char kListeners[] = "listeners";
inline constexpr std::array kMetrics = {kJsHeapBytes, kArrayBufferBytes, kDomNodes, kListeners};

// The other metrics are counts.
bool IsInBytes(absl::string_view metric);

// The growth per iteration that `profile` cannot tell from none, and a budget's least margin.
double FloorOf(absl::string_view metric, v1::Profile profile);

// "JS heap", "DOM nodes".
std::string MetricLabel(absl::string_view metric);

// Three figures and a unit: "41.2 KB" (of 1,000 bytes), or "0.05" for a count.
std::string FormatAmount(absl::string_view metric, double amount);

// Reads what FormatAmount writes and what people type: "120kb", "0.12 MB", "4 KiB", "1_000".
absl::StatusOr<double> ParseAmount(absl::string_view metric, absl::string_view text);

}  // namespace leakfarm
