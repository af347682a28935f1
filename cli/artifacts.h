#pragma once

#include <filesystem>

#include "absl/status/status.h"
#include "proto/job.pb.h"
#include "proto/result.pb.h"
#include "wire/rpc.h"

namespace leakfarm {

// Writes a finished job's HTML report under `out`, and a folder for each flow with its Markdown
// report and any screenshot or snapshots. Removes those that an earlier job left for these flows.
absl::Status SaveArtifacts(const Channel& channel, const v1::JobSpec& spec,
                           const v1::JobResult& result, const std::filesystem::path& out);

}  // namespace leakfarm
