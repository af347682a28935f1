#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "agent/process/child.h"

namespace leakfarm {

// Where a headed Chrome opens its windows.
struct Display {
  // What Chrome needs in its environment to get there.
  std::map<std::string, std::string> environment;
  // Null for the user's own display.
  std::unique_ptr<Child> xvfb;
};

// The user's display or, without one, a new Xvfb that keeps its files in `folder`.
absl::StatusOr<Display> OpenDisplay(const std::filesystem::path& folder);

}  // namespace leakfarm
