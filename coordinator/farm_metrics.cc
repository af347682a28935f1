#include "coordinator/farm_metrics.h"

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "prometheus/text_serializer.h"

namespace leakfarm {
namespace {

prometheus::Gauge& AddGauge(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add({});
}

prometheus::Labels StateLabel(v1::JobState state) {
  return {
      {"state", absl::AsciiStrToLower(absl::StripPrefix(v1::JobState_Name(state), "JOB_STATE_"))}};
}

}  // namespace

FarmMetrics::FarmMetrics()
    : runs_(prometheus::BuildCounter()
                .Name("leakfarm_runs_total")
                .Help("Attempts at runs that have ended, by outcome.")
                .Register(registry_)),
      jobs_(prometheus::BuildCounter()
                .Name("leakfarm_jobs_total")
                .Help("Jobs that have ended, by state.")
                .Register(registry_)),
      run_duration_(
          prometheus::BuildHistogram()
              .Name("leakfarm_run_duration_seconds")
              .Help("How long measured runs took.")
              .Register(registry_)
              .Add({}, prometheus::Histogram::BucketBoundaries{0.3, 1, 3, 10, 30, 100, 300})),
      agents_(AddGauge(registry_, "leakfarm_agents", "Connected agents.")),
      slots_(AddGauge(registry_, "leakfarm_slots", "Runs that the agents can measure at once.")),
      queued_runs_(AddGauge(registry_, "leakfarm_queued_runs", "Runs that wait for a slot.")) {
  // A counter that starts at 0 lets rate() see its first event.
  for (const char* outcome : {"measured", "flow_failed", "machine_fault"}) {
    runs_.Add({{"outcome", outcome}});
  }
  for (const auto state : {v1::JOB_STATE_FINISHED, v1::JOB_STATE_FAILED, v1::JOB_STATE_CANCELLED}) {
    jobs_.Add(StateLabel(state));
  }
}

void FarmMetrics::CountRun(const v1::Measurement& run) {
  const char* outcome = run.failure().machine_fault() ? "machine_fault" : "flow_failed";
  if (!run.has_failure()) {
    outcome = "measured";
    run_duration_.Observe(run.duration_seconds());
  }
  runs_.Add({{"outcome", outcome}}).Increment();
}

void FarmMetrics::CountJob(v1::JobState state) { jobs_.Add(StateLabel(state)).Increment(); }

void FarmMetrics::SetFleet(std::span<const v1::Agent> agents) {
  double slots = 0;
  for (const v1::Agent& agent : agents) slots += agent.slots();
  agents_.Set(static_cast<double>(agents.size()));
  slots_.Set(slots);
}

void FarmMetrics::SetQueuedRuns(size_t count) { queued_runs_.Set(static_cast<double>(count)); }

std::string FarmMetrics::Render() const {
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

}  // namespace leakfarm
