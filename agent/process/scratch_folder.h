#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "agent/process/child.h"

namespace leakfarm {

// A private temporary folder that goes away with this object, or with this process if it is killed.
class ScratchFolder {
 public:
  // Fails with Unavailable.
  static absl::StatusOr<std::unique_ptr<ScratchFolder>> Create();
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path path_;
  std::unique_ptr<Watchdog> watchdog_;
};

}  // namespace leakfarm
