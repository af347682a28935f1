#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "proto/run.pb.h"

namespace leakfarm {

// leakfarm's own.
inline constexpr char kVersion[] = "0.1.0";

// The flags that V8 is started with, separated by spaces.
std::string V8Flags(v1::V8Setting setting);

// Whether `prefix` is whole leading parts of `version`: "15" is not a prefix of "156.0.1".
bool VersionMatches(absl::string_view version, absl::string_view prefix);
std::string MajorVersion(absl::string_view version);

// The words that users type: "headless", "pr".
std::string ModeName(v1::Mode mode);
std::string ProfileName(v1::Profile profile);

// "Chrome 156 headless". An empty version reads "Chrome headless".
std::string DescribeBrowser(absl::string_view version, v1::Mode mode);

}  // namespace leakfarm
