#include "analysis/protocol.h"

#include <algorithm>

namespace leakfarm {

v1::Protocol ProtocolFor(const v1::Flow& flow, v1::Profile profile, const v1::Budget* budget) {
  const bool nightly = profile == v1::PROFILE_NIGHTLY;
  v1::Protocol protocol;
  protocol.set_profile(profile);
  protocol.set_warmup(flow.has_warmup() ? flow.warmup() : 3);
  protocol.set_iterations(nightly ? 100 : 10);
  protocol.set_horizon(nightly ? 500 : 100);
  protocol.set_time_limit_seconds(nightly ? 1800 : 300);
  if (flow.has_time_limit_seconds()) protocol.set_time_limit_seconds(flow.time_limit_seconds());
  if (flow.has_horizon()) {
    protocol.set_horizon(flow.horizon());
    protocol.set_iterations(std::min(protocol.iterations(), flow.horizon()));
  }
  if (flow.has_iterations()) protocol.set_iterations(flow.iterations());
  // A flow's own settings are in its budget unless they were raised since, so the larger is right.
  if (budget != nullptr && budget->has_warmup()) {
    protocol.set_warmup(std::max(budget->warmup(), flow.warmup()));
  }
  if (budget != nullptr && budget->has_iterations()) {
    protocol.set_iterations(std::max(budget->iterations(), flow.iterations()));
  }
  protocol.set_horizon(std::max(protocol.horizon(), protocol.iterations()));
  return protocol;
}

int NextSampleAt(int iteration, const v1::Protocol& protocol) {
  int gap = 2;
  if (iteration >= 20) gap = 5;
  if (iteration >= 200) gap = 10 * std::max(1, iteration / 400);
  int next = (iteration / gap + 1) * gap;
  for (const int mark : {protocol.iterations(), protocol.horizon()}) {
    if (mark > iteration) next = std::min(next, mark);
  }
  return next;
}

}  // namespace leakfarm
