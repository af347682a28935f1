#pragma once

#include <filesystem>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace leakfarm {

// Replaces `file`, or what it links to, with `content`. After an error or a crash it is as it was.
absl::Status WriteAtomically(const std::filesystem::path& file, absl::string_view content);

}  // namespace leakfarm
