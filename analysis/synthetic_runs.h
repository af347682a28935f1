#pragma once

#include <functional>

#include "analysis/metrics.h"
#include "analysis/protocol.h"
#include "analysis/run_verdict.h"

namespace leakfarm {

// For tests: bytes on the heap after a number of iterations, the warm-up's included.
using HeapModel = std::function<double(int age)>;

// The run that an agent would report for a page that follows `heap`.
inline v1::Measurement SyntheticRun(const v1::Protocol& protocol, const HeapModel& heap) {
  v1::Measurement run;
  *run.mutable_protocol() = protocol;
  if (protocol.has_explain()) return run;
  v1::Series& series = *run.add_series();
  series.set_metric(kJsHeapBytes);
  int iteration = 0;
  do {
    series.add_iterations(iteration);
    series.add_values(2e6 + heap(protocol.warmup() + iteration));
    iteration = NextSampleAt(iteration, protocol);
  } while (AnyMetricIs(run, v1::VERDICT_INCONCLUSIVE));
  return run;
}

}  // namespace leakfarm
