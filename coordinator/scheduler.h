#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "proto/job.pb.h"

namespace leakfarm {

using AgentId = int64_t;
using LeaseId = int64_t;

// What an agent must offer to measure a job.
struct Needs {
  // A version prefix until the job is pinned, and then the exact version.
  std::string chrome_version;
  v1::Mode mode = v1::MODE_HEADLESS;
  bool commands = false;
};

// The agent's browser that meets `needs`, or null.
const v1::Agent::Browser* Match(const v1::Agent& agent, const Needs& needs);

struct Run {
  std::string job;
  // The flow's position in its suite.
  int flow = 0;
  v1::Protocol protocol;
  // The agents on which it has met a machine's fault, one for each attempt.
  std::vector<AgentId> failed_on;
};

// Decides which agent gets which run: jobs in the order that they came, flows in their suite's
// order, spread over the agents. Holds no connections, database or clock. Not thread-safe.
class Scheduler {
 public:
  struct Grant {
    AgentId agent;
    LeaseId lease;
    Run run;
  };

  void AddAgent(AgentId id, v1::Agent agent);
  // Returns the runs that it held, which are not queued again.
  std::vector<Run> RemoveAgent(AgentId id);
  std::vector<v1::Agent> Agents() const;
  bool AnyAgentMeets(const Needs& needs) const;

  void AddJob(const std::string& job, Needs needs);
  // Drops its queued runs. Its leases keep their slots until they are released.
  void RemoveJob(const std::string& job);
  // The run's job has been added.
  void Enqueue(Run run);
  void DropQueued(const std::string& job, int flow);
  size_t QueuedRuns() const;

  // Leases out every queued run that has a free slot to go to.
  std::vector<Grant> Assign();
  // Null unless `agent` holds `lease`.
  const Run* Leased(AgentId agent, LeaseId lease) const;
  // Frees the slot and returns its run, once. Nothing unless `agent` holds `lease`.
  std::optional<Run> Release(AgentId agent, LeaseId lease);

 private:
  struct Worker {
    v1::Agent agent;
    std::map<LeaseId, Run> leases;
    LeaseId last_lease = 0;
  };
  struct Queue {
    std::string job;
    Needs needs;
    std::multimap<int, Run> runs_by_flow;
  };

  std::optional<AgentId> ChooseAgent(const Needs& needs, const Run& run) const;
  Queue& QueueOf(const std::string& job);

  std::map<AgentId, Worker> workers_;
  std::list<Queue> queues_;
  LeaseId last_lease_ = 0;
};

}  // namespace leakfarm
