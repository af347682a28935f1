#include "coordinator/coordinator.h"

#include <condition_variable>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "coordinator/blob_service.h"
#include "coordinator/services.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "proto/status_macros.h"
#include "re2/re2.h"
#include "wire/http_listener.h"
#include "wire/random_id.h"

namespace leakfarm {
namespace {

struct Endpoint {
  std::string host;
  uint16_t port = 0;
};

// There is no authentication, so nothing but this machine may connect.
absl::StatusOr<Endpoint> ParseLoopback(const std::string& address) {
  static const RE2 kLoopback(R"((localhost|127\.\d+\.\d+\.\d+):(\d+))");
  Endpoint endpoint;
  if (!RE2::FullMatch(address, kLoopback, &endpoint.host, &endpoint.port)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("cannot listen on \"%s\": the coordinator takes only a loopback address "
                        "with a port, such as %s",
                        address, kDefaultFarmAddress));
  }
  if (endpoint.host == "localhost") endpoint.host = "127.0.0.1";
  return endpoint;
}

}  // namespace

Coordinator::Coordinator() : metrics_(std::make_unique<FarmMetrics>()) {}

Coordinator::~Coordinator() {
  // Agents' streams never end by themselves, so the deadline for them is now.
  if (server_ != nullptr) server_->Shutdown(gpr_inf_past(GPR_CLOCK_MONOTONIC));
}

absl::StatusOr<std::unique_ptr<Coordinator>> Coordinator::Start(const CoordinatorOptions& options) {
  for (const std::string& address : {options.listen, options.http}) {
    if (!address.empty()) RETURN_IF_ERROR(ParseLoopback(address).status());
  }
  std::error_code error;
  if (std::filesystem::create_directories(options.blobs, error); error) {
    return absl::UnavailableError(
        absl::StrCat("cannot create ", options.blobs.string(), ": ", error.message()));
  }
  std::unique_ptr<Coordinator> self(new Coordinator);
  ASSIGN_OR_RETURN(std::unique_ptr<Store> store,
                   Store::Open(options.store.empty() ? Store::kInMemory : options.store));
  ASSIGN_OR_RETURN(self->dispatcher_,
                   Dispatcher::Create(std::move(store), *self->metrics_, {absl::Now, RandomId}));
  RETURN_IF_ERROR(self->ServeGrpc(options));
  if (!options.http.empty()) RETURN_IF_ERROR(self->ServeHttp(options.http));

  self->ticker_ = std::jthread([&dispatcher = *self->dispatcher_](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, std::chrono::seconds(1),
                             [&] { return stop.stop_requested(); })) {
      dispatcher.Tick();
    }
  });
  return self;
}

absl::Status Coordinator::ServeGrpc(const CoordinatorOptions& options) {
  services_.push_back(MakeFarmService(*dispatcher_));
  services_.push_back(MakeWorkService(*dispatcher_));
  services_.push_back(MakeBlobService(options.blobs));
  grpc::ServerBuilder builder;
  ConfigureServer(builder);
  for (const auto& service : services_) builder.RegisterService(service.get());
  const Endpoint endpoint = ParseLoopback(options.listen).value_or(Endpoint{});
  int port = 0;
  if (!options.listen.empty()) {
    builder.AddListeningPort(absl::StrCat(endpoint.host, ":", endpoint.port),
                             grpc::InsecureServerCredentials(), &port);
  }
  server_ = builder.BuildAndStart();
  if (server_ == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", options.listen, "; is the port in use?"));
  }
  address_ = absl::StrCat(endpoint.host, ":", port);
  return absl::OkStatus();
}

absl::Status Coordinator::ServeHttp(const std::string& address) {
  ASSIGN_OR_RETURN(const Endpoint endpoint, ParseLoopback(address));
  const auto answer = [this](const httplib::Request& request, httplib::Response& response) {
    if (request.path == "/metrics") {
      response.set_content(metrics_->Render(), "text/plain; version=0.0.4; charset=utf-8");
    } else {
      response.status = 404;
    }
  };
  ASSIGN_OR_RETURN(http_, HttpListener::Start(endpoint.host, endpoint.port, answer));
  http_address_ = absl::StrCat(endpoint.host, ":", http_->port());
  return absl::OkStatus();
}

Channel Coordinator::InProcessChannel() { return server_->InProcessChannel(ClientArguments()); }

}  // namespace leakfarm
