#include "cli/artifacts.h"

#include <fstream>

#include "absl/cleanup/cleanup.h"
#include "analysis/heap/compressed_file.h"
#include "analysis/report/facts.h"
#include "analysis/report/reports.h"
#include "proto/status_macros.h"
#include "wire/blob_client.h"

namespace leakfarm {
namespace {

namespace fs = std::filesystem;

absl::Status WriteText(const fs::path& file, const std::string& text) {
  if (std::ofstream(file) << text << std::flush) return absl::OkStatus();
  return absl::UnavailableError(
      absl::ErrnoToStatus(errno, "cannot write " + file.string()).message());
}

// DevTools opens it as it is.
absl::Status SaveSnapshot(const Channel& channel, const std::string& digest, const fs::path& file) {
  if (digest.empty()) return absl::OkStatus();
  const fs::path compressed = file.string() + ".zst";
  const absl::Cleanup discard = [&] {
    std::error_code ignored;
    fs::remove(compressed, ignored);
  };
  RETURN_IF_ERROR(DownloadBlob(channel, digest, compressed));
  return heap::Decompress(compressed, file);
}

}  // namespace

absl::Status SaveArtifacts(const Channel& channel, const v1::JobSpec& spec,
                           const v1::JobResult& result, const fs::path& out) {
  for (int position = 0; position < result.flows_size(); ++position) {
    const v1::FlowResult& flow = result.flows(position);
    const fs::path folder = out / FolderOf(flow.name());
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    for (const char* stale : {kScreenshotFile, kBaselineFile, kFinalFile})
      fs::remove(folder / stale, ignored);

    RETURN_IF_ERROR(WriteText(folder / kMarkdownFile, MarkdownReport(spec, result, position)));
    if (!flow.failure().screenshot().empty()) {
      RETURN_IF_ERROR(DownloadBlob(channel, flow.failure().screenshot(), folder / kScreenshotFile));
    }
    RETURN_IF_ERROR(
        SaveSnapshot(channel, flow.explanation().baseline_snapshot(), folder / kBaselineFile));
    RETURN_IF_ERROR(
        SaveSnapshot(channel, flow.explanation().final_snapshot(), folder / kFinalFile));
  }
  return WriteText(out / kHtmlFile, HtmlReport(spec, result));
}

}  // namespace leakfarm
