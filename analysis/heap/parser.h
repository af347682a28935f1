#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "analysis/heap/compressed_file.h"
#include "analysis/heap/snapshot.h"

namespace leakfarm::heap {

// Reads a .heapsnapshot on all cores. Whatever is wrong with it is InvalidArgument, with the cause.
// Memory grows with what the file holds, and not with what it claims.
absl::StatusOr<Snapshot> ParseSnapshot(const ByteSource& source);

// The same for a plain, gzip or zstd file, which the message names.
absl::StatusOr<Snapshot> LoadSnapshot(const std::filesystem::path& file);

}  // namespace leakfarm::heap
