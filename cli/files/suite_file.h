#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "proto/suite.pb.h"

namespace leakfarm {

struct SuiteFile {
  // The digests of these folders are not filled in yet.
  v1::Suite suite;
  // The folder that is served, or that the command runs in; empty if there is none.
  std::filesystem::path site_folder;
  // Empty if it names none.
  std::filesystem::path source_maps;
};

// A `base_url` that is not empty replaces `serve`, and the origin of each flow's full URL.
// A mistake in the file is InvalidArgument: "FILE:LINE: cause".
absl::StatusOr<SuiteFile> ReadSuite(const std::filesystem::path& file,
                                    const std::string& base_url = "");

}  // namespace leakfarm
