#include "coordinator/blob_service.h"

#include <atomic>
#include <fstream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "proto/blobs.grpc.pb.h"
#include "wire/digest.h"

namespace leakfarm {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxBlobBytes = 8'000'000'000;

class BlobService final : public v1::Blobs::Service {
 public:
  explicit BlobService(fs::path folder) : folder_(std::move(folder)) {}

  grpc::Status FindBlob(grpc::ServerContext*, const v1::BlobName* name,
                        v1::BlobName* found) override {
    *found = *name;
    return Find(*name);
  }

  grpc::Status PutBlob(grpc::ServerContext* context, grpc::ServerReader<v1::BlobChunk>* reader,
                       v1::BlobName* name) override {
    // A blob gets its name only when it is whole.
    const fs::path partial = folder_ / absl::StrCat("partial-", ++uploads_);
    std::error_code error;
    const absl::Cleanup discard = [&] { fs::remove(partial, error); };
    std::fstream file(partial, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
    size_t size = 0;
    for (v1::BlobChunk chunk; file && reader->Read(&chunk); file << chunk.data()) {
      size += chunk.data().size();
      if (size > kMaxBlobBytes) return {grpc::RESOURCE_EXHAUSTED, "an upload is 8 GB at most"};
    }
    if (context->IsCancelled()) return grpc::Status::CANCELLED;
    if (file.flush() && file.seekg(0)) {
      name->set_digest(DigestOf(file));
      fs::rename(partial, folder_ / name->digest(), error);
      if (!error) return grpc::Status::OK;
    }
    return {grpc::RESOURCE_EXHAUSTED, "the coordinator cannot store the upload; is its disk full?"};
  }

  grpc::Status GetBlob(grpc::ServerContext*, const v1::BlobName* name,
                       grpc::ServerWriter<v1::BlobChunk>* writer) override {
    if (grpc::Status found = Find(*name); !found.ok()) return found;
    std::ifstream file(folder_ / name->digest(), std::ios::binary);
    ForEachChunk(file, [&](absl::string_view data) {
      v1::BlobChunk chunk;
      chunk.set_data(data.data(), data.size());
      return writer->Write(chunk);
    });
    return file.eof() ? grpc::Status::OK : grpc::Status(grpc::UNAVAILABLE, "a download broke off");
  }

 private:
  grpc::Status Find(const v1::BlobName& name) const {
    std::error_code ignored;
    if (IsDigest(name.digest()) && fs::exists(folder_ / name.digest(), ignored))
      return grpc::Status::OK;
    return {grpc::NOT_FOUND, "the coordinator has no such upload"};
  }

  const fs::path folder_;
  std::atomic<int64_t> uploads_ = 0;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeBlobService(fs::path folder) {
  return std::make_unique<BlobService>(std::move(folder));
}

}  // namespace leakfarm
