#pragma once

#include <cstdint>
#include <iostream>

#include "absl/status/status.h"

namespace leakfarm {

enum class ExitCode : uint8_t {
  kPassed = 0,
  // A leak, or over budget.
  kFailed = 1,
  // Bad usage or a bad input file.
  kBadInput = 2,
  // Could not measure, or could not decide.
  kNoAnswer = 3,
};

// Prints an error, and returns the code that goes with it.
inline ExitCode ReportError(const absl::Status& error) {
  std::cerr << "leakfarm: " << error.message() << "\n";
  return absl::IsInvalidArgument(error) ? ExitCode::kBadInput : ExitCode::kNoAnswer;
}

}  // namespace leakfarm
