#pragma once

#include <string>

#include "analysis/conditions.h"
#include "cli/files/yaml.h"
#include "re2/re2.h"

// The keys under `chrome` that suite and budget files share.
namespace leakfarm {

inline std::string ReadChromeVersion(const YamlValue& value) {
  static const RE2 kVersion(R"(\d+(\.\d+){0,3})");
  if (!RE2::FullMatch(value.Text(), kVersion)) {
    value.Fail("version is the start of a Chrome version, such as 156 or 156.0.8078");
  }
  return value.Text();
}

inline v1::Mode ReadMode(const YamlValue& value) {
  const size_t choice = value.Choice({ModeName(v1::MODE_HEADLESS), ModeName(v1::MODE_HEADED)});
  return choice == 0 ? v1::MODE_HEADLESS : v1::MODE_HEADED;
}

}  // namespace leakfarm
