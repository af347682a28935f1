#include "agent/process/scratch_folder.h"

#include <cstdlib>

#include "proto/status_macros.h"

namespace leakfarm {

absl::StatusOr<std::unique_ptr<ScratchFolder>> ScratchFolder::Create() {
  std::error_code error;
  std::string path =
      std::filesystem::canonical(std::filesystem::temp_directory_path(error), error) /
      "leakfarm-XXXXXX";
  if (error || mkdtemp(path.data()) == nullptr) {
    return absl::UnavailableError(
        absl::ErrnoToStatus(error ? error.value() : errno, "cannot create a folder in $TMPDIR")
            .message());
  }
  std::unique_ptr<ScratchFolder> folder(new ScratchFolder(path));
  ASSIGN_OR_RETURN(folder->watchdog_, Watchdog::Start(path));
  return folder;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace leakfarm
