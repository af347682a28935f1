#pragma once

#include <string>

#include "absl/strings/string_view.h"

// Text from a page, a program or a snapshot can be anything.
namespace leakfarm {

// With U+FFFD for each byte that is not UTF-8, as a proto's string has to be.
std::string ValidUtf8(absl::string_view text);

// Fit for a message and a terminal: valid UTF-8 of bounded length, with no colour codes and no
// control characters but line feeds and tabs.
std::string Excerpt(absl::string_view text, size_t max_bytes = 2000);

// The same on one line.
std::string OneLine(absl::string_view text, size_t max_bytes = 200);

// "1 run", "5 runs".
std::string Count(int64_t count, absl::string_view noun);

}  // namespace leakfarm
