#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

struct archive;

namespace leakfarm::heap {

// Fills a buffer with the next bytes of something, and returns their count: 0 at the end.
using ByteSource = std::function<absl::StatusOr<size_t>(char* buffer, size_t size)>;

// The content of a plain, gzip or zstd file. Errors are InvalidArgument, and do not name the file.
absl::StatusOr<ByteSource> OpenCompressed(const std::filesystem::path& file);

// Writes the content of `compressed` to `plain`.
absl::Status Decompress(const std::filesystem::path& compressed,
                        const std::filesystem::path& plain);

// Writes a zstd file.
class CompressedWriter {
 public:
  explicit CompressedWriter(const std::filesystem::path& file);

  void Write(absl::string_view bytes);
  // Reports whatever has gone wrong since the start, as Unavailable.
  absl::Status Close();

 private:
  std::shared_ptr<archive> archive_;
  bool failed_ = false;
};

}  // namespace leakfarm::heap
