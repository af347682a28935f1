#include "wire/blob_client.h"

#include <fstream>

#include "absl/strings/str_cat.h"
#include "grpcpp/channel.h"
#include "proto/blobs.grpc.pb.h"
#include "proto/status_macros.h"
#include "wire/digest.h"

namespace leakfarm {

absl::StatusOr<std::string> UploadBlob(const Channel& channel, std::istream& content) {
  v1::Blobs::Stub blobs(channel);
  v1::BlobName name, stored;
  name.set_digest(DigestOf(content));
  grpc::ClientContext find;
  if (blobs.FindBlob(&find, name, &stored).ok()) return name.digest();

  content.clear();
  content.seekg(0);
  grpc::ClientContext put;
  const auto writer = blobs.PutBlob(&put, &stored);
  ForEachChunk(content, [&](absl::string_view data) {
    v1::BlobChunk chunk;
    chunk.set_data(data.data(), data.size());
    return writer->Write(chunk);
  });
  writer->WritesDone();
  RETURN_IF_ERROR(FromGrpc(writer->Finish()));
  if (stored.digest() != name.digest()) return absl::DataLossError("an upload arrived incomplete");
  return name.digest();
}

absl::Status DownloadBlob(const Channel& channel, const std::string& digest,
                          const std::filesystem::path& file) {
  v1::Blobs::Stub blobs(channel);
  v1::BlobName name;
  name.set_digest(digest);
  grpc::ClientContext context;
  const auto reader = blobs.GetBlob(&context, name);
  std::ofstream output(file, std::ios::binary);
  for (v1::BlobChunk chunk; reader->Read(&chunk);) output << chunk.data();
  RETURN_IF_ERROR(FromGrpc(reader->Finish()));
  output.close();
  if (!output) return absl::UnavailableError(absl::StrCat("cannot write ", file.string()));
  return absl::OkStatus();
}

}  // namespace leakfarm
