#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "wire/rpc.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace leakfarm {

class Dispatcher;
class FarmMetrics;
class HttpListener;

struct CoordinatorOptions {
  // A SQLite file; empty keeps the state in memory.
  std::string store;
  // The folder for uploads and artifacts.
  std::filesystem::path blobs;
  // HOST:PORT on loopback, for gRPC and for /metrics. Port 0 takes a free one; empty opens none.
  std::string listen;
  std::string http;
};

// A running coordinator. Destroying it ends its connections.
class Coordinator {
 public:
  static absl::StatusOr<std::unique_ptr<Coordinator>> Start(const CoordinatorOptions& options);
  ~Coordinator();

  // Reaches the same services as `address()`, without a socket.
  Channel InProcessChannel();

  // With the ports that were taken.
  const std::string& address() const { return address_; }
  const std::string& http_address() const { return http_address_; }

 private:
  Coordinator();

  absl::Status ServeGrpc(const CoordinatorOptions& options);
  absl::Status ServeHttp(const std::string& address);

  std::string address_;
  std::string http_address_;
  std::unique_ptr<FarmMetrics> metrics_;
  std::unique_ptr<Dispatcher> dispatcher_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<HttpListener> http_;
  std::jthread ticker_;
};

}  // namespace leakfarm
