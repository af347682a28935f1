#include "agent/site/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <fstream>
#include <memory>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

namespace fs = std::filesystem;
using Archive = std::unique_ptr<archive, decltype(&archive_free)>;

absl::Status Failure(archive* handle, const fs::path& path) {
  return absl::UnavailableError(
      absl::StrCat(path.string(), ": ", absl::NullSafeStringView(archive_error_string(handle))));
}

bool IsWithin(const fs::path& path, const fs::path& folder) {
  return *path.lexically_relative(folder).begin() != "..";
}

// Filesystem errors leave as exceptions.
class Packer {
 public:
  Packer(archive* output, const fs::path& root, std::set<fs::path> skipped)
      : output_(output), root_(fs::canonical(root)), skipped_(std::move(skipped)) {}

  // Adds what is in `folder`, a canonical path, under `name`.
  absl::Status AddContent(const fs::path& folder, const fs::path& name) {
    // Skipping a folder while inside it ends loops of links.
    skipped_.insert(folder);
    const std::set<fs::path> sorted(fs::directory_iterator(folder), {});
    for (const fs::path& path : sorted) {
      if (path.filename() != ".git" && fs::exists(path))
        RETURN_IF_ERROR(Add(path, name / path.filename()));
    }
    skipped_.erase(folder);
    return absl::OkStatus();
  }

 private:
  absl::Status Add(const fs::path& path, const fs::path& name) {
    const fs::path real = fs::canonical(path);
    if (fs::is_symlink(path) && IsWithin(real, root_)) {
      return AddHeader(name, AE_IFLNK | 0777, 0,
                       real.lexically_relative((root_ / name).parent_path()));
    }
    if (skipped_.contains(real)) return absl::OkStatus();
    if (fs::is_directory(real)) {
      RETURN_IF_ERROR(AddHeader(name, AE_IFDIR | 0755));
      return AddContent(real, name);
    }
    if (!fs::is_regular_file(real)) return absl::OkStatus();

    std::ifstream input(real, std::ios::binary);
    if (!input) return absl::UnavailableError(absl::StrCat("cannot read ", path.string()));
    const bool executable =
        (fs::status(real).permissions() & fs::perms::owner_exec) != fs::perms::none;
    RETURN_IF_ERROR(AddHeader(name, AE_IFREG | (executable ? 0755 : 0644), fs::file_size(real)));
    while (input.read(buffer_.data(), std::ssize(buffer_)).gcount() > 0) {
      if (archive_write_data(output_, buffer_.data(), input.gcount()) < 0)
        return Failure(output_, path);
    }
    return absl::OkStatus();
  }

  absl::Status AddHeader(const fs::path& name, mode_t mode, uintmax_t size = 0,
                         const fs::path& link = {}) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), mode);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
    if (!link.empty()) archive_entry_set_symlink(entry.get(), link.c_str());
    if (archive_write_header(output_, entry.get()) != ARCHIVE_OK) return Failure(output_, name);
    return absl::OkStatus();
  }

  archive* const output_;
  const fs::path root_;
  std::set<fs::path> skipped_;
  std::array<char, 64 << 10> buffer_{};
};

}  // namespace

absl::Status PackFolder(const fs::path& folder, const fs::path& file,
                        const std::set<fs::path>& skipped) try {
  const Archive output(archive_write_new(), archive_free);
  // This format takes names as bytes, whatever the locale.
  archive_write_set_format_gnutar(output.get());
  archive_write_add_filter_zstd(output.get());
  archive_write_set_filter_option(output.get(), "zstd", "compression-level", "1");
  if (archive_write_open_filename(output.get(), file.c_str()) != ARCHIVE_OK) {
    return Failure(output.get(), file);
  }
  RETURN_IF_ERROR(Packer(output.get(), folder, skipped).AddContent(fs::canonical(folder), ""));
  if (archive_write_close(output.get()) != ARCHIVE_OK) return Failure(output.get(), file);
  return absl::OkStatus();
} catch (const fs::filesystem_error& error) {
  return absl::UnavailableError(absl::StrCat(error.path1().string(), ": ", error.code().message()));
}

absl::Status UnpackFolder(const fs::path& file, const fs::path& folder) {
  const Archive input(archive_read_new(), archive_free);
  archive_read_support_format_tar(input.get());
  archive_read_support_filter_zstd(input.get());
  int result = archive_read_open_filename(input.get(), file.c_str(), 256 << 10);
  archive_entry* entry = nullptr;
  while (result == ARCHIVE_OK &&
         (result = archive_read_next_header(input.get(), &entry)) == ARCHIVE_OK) {
    const mode_t type = archive_entry_filetype(entry);
    if (archive_entry_hardlink(entry) != nullptr ||
        (type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK)) {
      return absl::InvalidArgumentError("the uploaded folder holds a hard link or a device");
    }
    const std::string path = absl::StrCat(folder.string(), "/", archive_entry_pathname(entry));
    archive_entry_set_pathname(entry, path.c_str());
    result = archive_read_extract(
        input.get(), entry, ARCHIVE_EXTRACT_SECURE_NODOTDOT | ARCHIVE_EXTRACT_SECURE_SYMLINKS);
  }
  return result == ARCHIVE_EOF ? absl::OkStatus() : Failure(input.get(), "the uploaded folder");
}

}  // namespace leakfarm
