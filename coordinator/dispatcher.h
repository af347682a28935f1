#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "coordinator/farm_metrics.h"
#include "coordinator/scheduler.h"
#include "coordinator/store/store.h"
#include "proto/farm.pb.h"
#include "proto/work.pb.h"

namespace leakfarm {

// The other end of a stream. Its methods are called under the dispatcher's lock, so they must
// neither block nor call the dispatcher.
template <typename Message>
class Peer {
 public:
  virtual ~Peer() = default;
  virtual void Send(Message message) = 0;
  // Ends the stream after what has been sent.
  virtual void Close(const absl::Status& status) = 0;
};

// Takes jobs from submission to result: expands them into runs, leases those to agents, stores
// what comes back, and asks analysis what each flow needs next. Knows no gRPC. Thread-safe.
class Dispatcher {
 public:
  struct Environment {
    std::function<absl::Time()> now;
    std::function<std::string()> new_job_id;
  };

  // A job waits this long for a matching agent to come back, once it has lost its last.
  static constexpr absl::Duration kAgentGrace = absl::Seconds(30);
  static constexpr size_t kAttemptsAtMost = 3;

  // Marks the jobs that an earlier coordinator left running as failed.
  static absl::StatusOr<std::unique_ptr<Dispatcher>> Create(std::unique_ptr<Store> store,
                                                            FarmMetrics& metrics,
                                                            Environment environment);

  // See farm.proto for these four.
  absl::StatusOr<v1::Job> Submit(const v1::SubmitJobRequest& request);
  absl::StatusOr<v1::Job> Cancel(const std::string& job_id);
  std::vector<v1::Agent> Agents();
  // `watcher` stays valid until Unwatch.
  void Watch(const std::string& job_id, Peer<v1::JobEvent>& watcher);
  void Unwatch(const std::string& job_id, Peer<v1::JobEvent>& watcher);

  // `peer` stays valid until Detach.
  AgentId Attach(const v1::Agent& agent, Peer<v1::CoordinatorMessage>& peer);
  void Detach(AgentId agent);
  // Both ignore a lease that `agent` does not hold.
  void Progress(AgentId agent, const v1::AgentMessage::Progress& progress);
  void Report(AgentId agent, v1::AgentMessage::Report report);

  // Fails the jobs that have waited too long for an agent. Call it about once a second.
  void Tick();

 private:
  struct FlowState {
    const v1::Budget* budget = nullptr;
    std::vector<v1::Measurement> runs;
    int planned = 0;
    bool ended = false;
  };
  struct ActiveJob {
    v1::Job job;
    v1::JobSpec spec;
    Needs needs;
    std::vector<FlowState> flows;
    size_t flows_ended = 0;
    absl::Time last_had_agent;
    std::set<AgentId> agents;
    std::set<Peer<v1::JobEvent>*> watchers;
  };
  struct Attached {
    std::string name;
    Peer<v1::CoordinatorMessage>* peer = nullptr;
  };

  Dispatcher(std::unique_ptr<Store> store, FarmMetrics& metrics, Environment environment)
      : metrics_(metrics), environment_(std::move(environment)), store_(std::move(store)) {}

  // Null if nobody waits for the run any more.
  ActiveJob* JobOf(const Run& run) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void EndAttempt(AgentId agent, Run run, v1::Measurement measurement)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Advance(ActiveJob& job, int flow) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Announce(const ActiveJob& job, int flow, int iteration)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Destroys `job`.
  v1::Job End(ActiveJob& job, v1::JobState state, absl::string_view error = "")
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void LeaseRuns() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  FarmMetrics& metrics_;
  const Environment environment_;
  absl::Mutex mutex_;
  const std::unique_ptr<Store> store_ ABSL_PT_GUARDED_BY(mutex_);
  Scheduler scheduler_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, ActiveJob> jobs_ ABSL_GUARDED_BY(mutex_);
  std::map<AgentId, Attached> agents_ ABSL_GUARDED_BY(mutex_);
  AgentId last_agent_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace leakfarm
