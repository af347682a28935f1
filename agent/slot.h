#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "agent/site/site.h"
#include "proto/run.pb.h"

namespace leakfarm {

class Chrome;

struct RunContext {
  const v1::RunSpec& spec;
  Site& site;
  // Where screenshots and snapshots go.
  Channel channel;
  std::stop_token stop;
  // Is told the iteration of each sample.
  std::function<void(int)> progress;
};

// Measures one run at a time, in a Chrome of its own that it keeps between runs. Not thread-safe.
class Slot {
 public:
  // An empty `chrome_program` takes the best one on PATH.
  explicit Slot(std::string chrome_program);
  ~Slot();

  // Has a Chrome running in this mode and setting, and returns its exact version.
  absl::StatusOr<std::string> Prepare(v1::Mode mode, v1::V8Setting v8, const std::stop_token& stop);

  // The texts in the measurement are free of secrets and fit to print.
  v1::Measurement Run(const RunContext& context);

 private:
  const std::string chrome_program_;
  std::unique_ptr<Chrome> chrome_;
};

}  // namespace leakfarm
