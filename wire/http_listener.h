#pragma once

#include <httplib.h>

#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"

namespace leakfarm {

// Answers HTTP GET requests on threads of its own, until it is destroyed.
class HttpListener {
 public:
  // Port 0 takes a free one.
  static absl::StatusOr<std::unique_ptr<HttpListener>> Start(const std::string& host, int port,
                                                             httplib::Server::Handler handler);
  ~HttpListener();

  int port() const { return port_; }

 private:
  HttpListener() = default;

  httplib::Server server_;
  int socket_ = -1;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace leakfarm
