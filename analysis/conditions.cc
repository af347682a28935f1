#include "analysis/conditions.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace leakfarm {

std::string V8Flags(v1::V8Setting setting) {
  if (setting == v1::V8_SETTING_STOCK) return "";
  // Compiled code and feedback vectors live on the heap, and read as 20 KB of growth an iteration.
  return "--no-opt --no-maglev --no-sparkplug --no-lazy-feedback-allocation --no-flush-bytecode";
}

bool VersionMatches(absl::string_view version, absl::string_view prefix) {
  return prefix.empty() || absl::StartsWith(absl::StrCat(version, "."), absl::StrCat(prefix, "."));
}

std::string MajorVersion(absl::string_view version) {
  return std::string(version.substr(0, version.find('.')));
}

std::string ModeName(v1::Mode mode) { return mode == v1::MODE_HEADED ? "headed" : "headless"; }

std::string ProfileName(v1::Profile profile) {
  return profile == v1::PROFILE_NIGHTLY ? "nightly" : "pr";
}

std::string DescribeBrowser(absl::string_view version, v1::Mode mode) {
  return absl::StrCat("Chrome ", version, version.empty() ? "" : " ", ModeName(mode));
}

}  // namespace leakfarm
