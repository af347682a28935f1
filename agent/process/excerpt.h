#pragma once

#include <filesystem>
#include <string>

#include "absl/strings/string_view.h"

namespace leakfarm {

// Text from a page or a program, made fit for a message and a terminal: valid UTF-8 of bounded
// length, with no colour codes and no control characters but line feeds.
std::string Excerpt(absl::string_view text, size_t max_bytes = 2000);

// The end of a program's output file, as a sentence to append to a message. Empty without output.
std::string DescribeOutput(const std::filesystem::path& file);

}  // namespace leakfarm
