#include "cli/files/atomic_write.h"

#include <unistd.h>

#include <cstdio>
#include <memory>

#include "absl/strings/str_cat.h"

namespace leakfarm {

absl::Status WriteAtomically(const std::filesystem::path& file, absl::string_view content) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path target = fs::weakly_canonical(fs::absolute(file), ignored);
  const fs::path draft = absl::StrCat(target.string(), ".", getpid(), ".tmp");
  const std::unique_ptr<FILE, decltype(&fclose)> output(fopen(draft.c_str(), "we"), fclose);
  if (const fs::file_status old = fs::status(target, ignored); fs::exists(old)) {
    fs::permissions(draft, old.permissions(), ignored);
  }
  if (output != nullptr &&
      fwrite(content.data(), 1, content.size(), output.get()) == content.size() &&
      fflush(output.get()) == 0 && fsync(fileno(output.get())) == 0 &&
      rename(draft.c_str(), target.c_str()) == 0) {
    return absl::OkStatus();
  }
  const absl::Status failure =
      absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", file.string()));
  fs::remove(draft, ignored);
  return absl::UnavailableError(failure.message());
}

}  // namespace leakfarm
