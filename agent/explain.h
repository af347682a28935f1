#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "agent/repeater.h"
#include "proto/run.pb.h"

namespace leakfarm {

struct ExplainFiles {
  // Where the snapshots are written, compressed.
  std::filesystem::path baseline;
  std::filesystem::path final;
  // A folder of source maps, or empty.
  std::filesystem::path source_maps;
};

// The run that says what holds a leak: takes a snapshot before and after some iterations, compares
// them, and then watches the holders in the live target to find the statements that add to them.
// The measurement has findings and an explanation, per iteration.
absl::StatusOr<v1::Measurement> Explain(const TargetOpener& open_target,
                                        const v1::Protocol& protocol, const ExplainFiles& files);

}  // namespace leakfarm
