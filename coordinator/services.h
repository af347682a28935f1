#pragma once

#include <memory>

#include "coordinator/dispatcher.h"
#include "grpcpp/impl/service_type.h"

namespace leakfarm {

// The dispatcher's two faces in gRPC. It outlives them.
std::unique_ptr<grpc::Service> MakeFarmService(Dispatcher& dispatcher);
std::unique_ptr<grpc::Service> MakeWorkService(Dispatcher& dispatcher);

}  // namespace leakfarm
