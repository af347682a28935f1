#pragma once

#include <span>
#include <string>

#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "proto/job.pb.h"

namespace leakfarm {

// What the coordinator serves at /metrics. Thread-safe.
class FarmMetrics {
 public:
  FarmMetrics();

  void CountRun(const v1::Measurement& run);
  void CountJob(v1::JobState state);
  void SetFleet(std::span<const v1::Agent> agents);
  void SetQueuedRuns(size_t count);

  // In Prometheus's text format.
  std::string Render() const;

 private:
  prometheus::Registry registry_;
  prometheus::Family<prometheus::Counter>& runs_;
  prometheus::Family<prometheus::Counter>& jobs_;
  prometheus::Histogram& run_duration_;
  prometheus::Gauge& agents_;
  prometheus::Gauge& slots_;
  prometheus::Gauge& queued_runs_;
};

}  // namespace leakfarm
