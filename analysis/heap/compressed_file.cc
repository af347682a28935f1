#include "analysis/heap/compressed_file.h"

#include <archive.h>
#include <archive_entry.h>

#include <fstream>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"

namespace leakfarm::heap {
namespace {

constexpr size_t kBlockBytes = 128 << 10;

absl::string_view ErrorOf(archive* handle) {
  return absl::NullSafeStringView(archive_error_string(handle));
}

absl::Status Unreadable(archive* input) {
  const int error = archive_errno(input);
  if (error == ENOENT || error == EACCES || error == EISDIR) {
    return absl::InvalidArgumentError(std::generic_category().message(error));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the compressed data is cut off or corrupt (", ErrorOf(input), ")"));
}

}  // namespace

absl::StatusOr<ByteSource> OpenCompressed(const std::filesystem::path& file) {
  const std::shared_ptr<archive> input(archive_read_new(), archive_free);
  archive_read_support_filter_gzip(input.get());
  archive_read_support_filter_zstd(input.get());
  archive_read_support_format_raw(input.get());
  archive_read_support_format_empty(input.get());
  if (archive_read_open_filename(input.get(), file.c_str(), kBlockBytes) != ARCHIVE_OK)
    return Unreadable(input.get());
  archive_entry* entry = nullptr;
  const int header = archive_read_next_header(input.get(), &entry);
  if (header == ARCHIVE_EOF) return absl::InvalidArgumentError("the file is empty");
  if (header != ARCHIVE_OK) return Unreadable(input.get());
  return [input](char* buffer, size_t size) -> absl::StatusOr<size_t> {
    const la_ssize_t read = archive_read_data(input.get(), buffer, size);
    if (read < 0) return Unreadable(input.get());
    return read;
  };
}

absl::Status Decompress(const std::filesystem::path& compressed,
                        const std::filesystem::path& plain) {
  ASSIGN_OR_RETURN(const ByteSource source, OpenCompressed(compressed));
  std::ofstream output(plain, std::ios::binary);
  std::string buffer(kBlockBytes, '\0');
  for (size_t size = 1; size > 0 && output;) {
    ASSIGN_OR_RETURN(size, source(buffer.data(), buffer.size()));
    output.write(buffer.data(), static_cast<std::streamsize>(size));
  }
  output.close();
  return output ? absl::OkStatus()
                : absl::UnavailableError(absl::StrCat("cannot write ", plain.string()));
}

CompressedWriter::CompressedWriter(const std::filesystem::path& file)
    : archive_(archive_write_new(), archive_free) {
  archive_write_set_format_raw(archive_.get());
  archive_write_add_filter_zstd(archive_.get());
  archive_write_set_filter_option(archive_.get(), "zstd", "compression-level", "1");
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  failed_ = archive_write_open_filename(archive_.get(), file.c_str()) != ARCHIVE_OK ||
            archive_write_header(archive_.get(), entry.get()) != ARCHIVE_OK;
}

void CompressedWriter::Write(absl::string_view bytes) {
  failed_ = failed_ || archive_write_data(archive_.get(), bytes.data(), bytes.size()) < 0;
}

absl::Status CompressedWriter::Close() {
  if (!failed_ && archive_write_close(archive_.get()) == ARCHIVE_OK) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("cannot write a snapshot: ", ErrorOf(archive_.get())));
}

}  // namespace leakfarm::heap
