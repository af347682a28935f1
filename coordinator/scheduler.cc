#include "coordinator/scheduler.h"

#include <algorithm>
#include <tuple>

#include "analysis/conditions.h"

namespace leakfarm {

const v1::Agent::Browser* Match(const v1::Agent& agent, const Needs& needs) {
  if (needs.commands && !agent.allows_commands()) return nullptr;
  for (const v1::Agent::Browser& browser : agent.browsers()) {
    if (browser.mode() == needs.mode && VersionMatches(browser.version(), needs.chrome_version)) {
      return &browser;
    }
  }
  return nullptr;
}

void Scheduler::AddAgent(AgentId id, v1::Agent agent) { workers_[id].agent = std::move(agent); }

std::vector<Run> Scheduler::RemoveAgent(AgentId id) {
  std::vector<Run> runs;
  if (auto worker = workers_.extract(id)) {
    for (auto& [lease, run] : worker.mapped().leases) runs.push_back(std::move(run));
  }
  return runs;
}

std::vector<v1::Agent> Scheduler::Agents() const {
  std::vector<v1::Agent> agents;
  agents.reserve(workers_.size());
  for (const auto& [id, worker] : workers_) agents.push_back(worker.agent);
  return agents;
}

bool Scheduler::AnyAgentMeets(const Needs& needs) const {
  return std::ranges::any_of(
      workers_, [&](const auto& entry) { return Match(entry.second.agent, needs) != nullptr; });
}

void Scheduler::AddJob(const std::string& job, Needs needs) {
  queues_.push_back({job, std::move(needs)});
}

void Scheduler::RemoveJob(const std::string& job) {
  queues_.remove_if([&](const Queue& queue) { return queue.job == job; });
}

Scheduler::Queue& Scheduler::QueueOf(const std::string& job) {
  return *std::ranges::find(queues_, job, &Queue::job);
}

void Scheduler::Enqueue(Run run) {
  const int flow = run.flow;
  Queue& queue = QueueOf(run.job);
  queue.runs_by_flow.emplace(flow, std::move(run));
}

void Scheduler::DropQueued(const std::string& job, int flow) {
  QueueOf(job).runs_by_flow.erase(flow);
}

size_t Scheduler::QueuedRuns() const {
  size_t count = 0;
  for (const Queue& queue : queues_) count += queue.runs_by_flow.size();
  return count;
}

std::optional<AgentId> Scheduler::ChooseAgent(const Needs& needs, const Run& run) const {
  // Best is an agent that has not failed this run, even if the run has to wait for it; then the
  // least loaded; then the one that has gone longest without work.
  std::optional<std::tuple<ptrdiff_t, double, LeaseId, AgentId>> best;
  for (const auto& [id, worker] : workers_) {
    if (Match(worker.agent, needs) == nullptr) continue;
    const std::tuple rank(std::ranges::count(run.failed_on, id),
                          static_cast<double>(worker.leases.size()) / worker.agent.slots(),
                          worker.last_lease, id);
    if (!best || rank < *best) best = rank;
  }
  if (!best) return std::nullopt;
  const auto [failures, load, last_lease, id] = *best;
  return load < 1 ? std::optional(id) : std::nullopt;
}

std::vector<Scheduler::Grant> Scheduler::Assign() {
  std::vector<Grant> grants;
  for (Queue& queue : queues_) {
    for (auto next = queue.runs_by_flow.begin(); next != queue.runs_by_flow.end();) {
      Run& run = next->second;
      if (const std::optional<AgentId> agent = ChooseAgent(queue.needs, run)) {
        Worker& worker = workers_[*agent];
        worker.last_lease = ++last_lease_;
        worker.leases[last_lease_] = run;
        grants.push_back({*agent, last_lease_, std::move(run)});
        next = queue.runs_by_flow.erase(next);
      } else if (run.failed_on.empty()) {
        break;
      } else {
        ++next;
      }
    }
  }
  return grants;
}

const Run* Scheduler::Leased(AgentId agent, LeaseId lease) const {
  const auto worker = workers_.find(agent);
  if (worker == workers_.end()) return nullptr;
  const auto held = worker->second.leases.find(lease);
  return held == worker->second.leases.end() ? nullptr : &held->second;
}

std::optional<Run> Scheduler::Release(AgentId agent, LeaseId lease) {
  if (Leased(agent, lease) == nullptr) return std::nullopt;
  return std::move(workers_[agent].leases.extract(lease).mapped());
}

}  // namespace leakfarm
