#pragma once

#include <filesystem>
#include <memory>

#include "grpcpp/impl/service_type.h"

namespace leakfarm {

// The Blobs service, which keeps each blob in `folder` under its digest. The folder exists.
std::unique_ptr<grpc::Service> MakeBlobService(std::filesystem::path folder);

}  // namespace leakfarm
