#pragma once

#include <filesystem>
#include <set>

#include "absl/status/status.h"

namespace leakfarm {

// Writes `folder` to `file` as a compressed tar. The same content always gives the same bytes.
// Leaves out `.git` and the canonical paths in `skipped`. A link that leads out of the folder is
// replaced by what it leads to.
absl::Status PackFolder(const std::filesystem::path& folder, const std::filesystem::path& file,
                        const std::set<std::filesystem::path>& skipped = {});

// Unpacks `file` into `folder`, a canonical path, and refuses to write anywhere else.
absl::Status UnpackFolder(const std::filesystem::path& file, const std::filesystem::path& folder);

}  // namespace leakfarm
