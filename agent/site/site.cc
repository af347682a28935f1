#include "agent/site/site.h"

#include "absl/strings/str_cat.h"
#include "agent/site/archive.h"
#include "agent/site/static_server.h"
#include "agent/site/url.h"
#include "proto/status_macros.h"
#include "wire/blob_client.h"

namespace leakfarm {

Site::Site(v1::Site spec, Channel channel, const LocalFolders& local)
    : spec_(std::move(spec)), channel_(std::move(channel)), local_(local) {}

Site::~Site() = default;

absl::StatusOr<std::string> Site::Resolve(const std::string& url, const std::stop_token& stop) {
  const absl::MutexLock lock(&mutex_);
  // A machine's fault is worth another try; a broken command would fail every flow slowly.
  if (!base_url_ || absl::IsUnavailable(base_url_->status())) base_url_ = Start(stop);
  RETURN_IF_ERROR(base_url_->status());
  return JoinUrl(**base_url_, url);
}

absl::StatusOr<std::string> Site::Start(const std::stop_token& stop) {
  if (spec_.has_static_folder()) {
    ASSIGN_OR_RETURN(const std::filesystem::path folder, Fetch(spec_.static_folder()));
    ASSIGN_OR_RETURN(static_server_, ServeFolder(folder));
    return absl::StrCat("http://127.0.0.1:", static_server_->port());
  }
  if (spec_.has_command()) {
    ASSIGN_OR_RETURN(const std::filesystem::path folder, Fetch(spec_.command().folder()));
    ASSIGN_OR_RETURN(const std::filesystem::path scratch, Scratch());
    ASSIGN_OR_RETURN(command_server_,
                     StartCommandServer(spec_.command(), folder, scratch / "output", stop));
    return command_server_.url;
  }
  return spec_.base_url();
}

absl::StatusOr<std::filesystem::path> Site::Fetch(const std::string& digest) {
  if (const auto local = local_.find(digest); local != local_.end()) return local->second;
  if (downloaded_.contains(digest)) return downloaded_[digest];
  ASSIGN_OR_RETURN(const std::filesystem::path scratch, Scratch());
  const std::filesystem::path folder = scratch / absl::StrCat("folder-", downloaded_.size());
  RETURN_IF_ERROR(DownloadBlob(channel_, digest, scratch / "archive"));
  RETURN_IF_ERROR(UnpackFolder(scratch / "archive", folder));
  return downloaded_[digest] = folder;
}

absl::StatusOr<std::filesystem::path> Site::SourceMaps() {
  const absl::MutexLock lock(&mutex_);
  return spec_.source_maps().empty() ? std::filesystem::path() : Fetch(spec_.source_maps());
}

absl::StatusOr<std::filesystem::path> Site::Scratch() {
  if (scratch_ == nullptr) {
    ASSIGN_OR_RETURN(scratch_, ScratchFolder::Create());
  }
  return scratch_->path();
}

}  // namespace leakfarm
