#pragma once

#include <filesystem>
#include <istream>
#include <string>

#include "absl/status/statusor.h"
#include "wire/rpc.h"

namespace leakfarm {

// Stores `content`, which must be seekable, unless the coordinator has it. Returns its digest.
absl::StatusOr<std::string> UploadBlob(const Channel& channel, std::istream& content);

// Writes a blob to `file`, whose folder exists.
absl::Status DownloadBlob(const Channel& channel, const std::string& digest,
                          const std::filesystem::path& file);

}  // namespace leakfarm
