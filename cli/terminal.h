#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/string_view.h"

namespace leakfarm {

// Whether a person is watching `descriptor`, on a terminal that can redraw a line.
inline bool IsInteractive(int descriptor) {
  const auto variable = [](const char* name) {
    return absl::NullSafeStringView(std::getenv(name));
  };
  return isatty(descriptor) != 0 && variable("TERM") != "dumb" && variable("CI").empty();
}

inline bool WantsColour(int descriptor) {
  return IsInteractive(descriptor) && absl::NullSafeStringView(std::getenv("NO_COLOR")).empty();
}

// The characters in UTF-8 text.
inline size_t WidthOf(absl::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace leakfarm
