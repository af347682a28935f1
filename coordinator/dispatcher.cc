#include "coordinator/dispatcher.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "analysis/conditions.h"
#include "analysis/flow_plan.h"
#include "coordinator/admission.h"
#include "proto/status_macros.h"
#include "spdlog/spdlog.h"

namespace leakfarm {
namespace {

v1::Measurement MachineFault(const std::string& message) {
  v1::Measurement measurement;
  measurement.mutable_failure()->set_message(message);
  measurement.mutable_failure()->set_machine_fault(true);
  return measurement;
}

bool HasSamples(const v1::Measurement& run) {
  return !run.series().empty() && std::ranges::all_of(run.series(), [](const v1::Series& series) {
    return !series.values().empty() && series.values_size() == series.iterations_size();
  });
}

v1::JobEvent FlowEnded(v1::FlowResult result) {
  v1::JobEvent event;
  *event.mutable_flow_ended() = std::move(result);
  return event;
}

void SendEnd(const v1::Job& job, Peer<v1::JobEvent>& watcher) {
  v1::JobEvent event;
  *event.mutable_job_ended() = job;
  watcher.Send(std::move(event));
  watcher.Close(absl::OkStatus());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Dispatcher>> Dispatcher::Create(std::unique_ptr<Store> store,
                                                               FarmMetrics& metrics,
                                                               Environment environment) {
  ASSIGN_OR_RETURN(std::vector<v1::Job> abandoned, store->RunningJobs());
  for (v1::Job& job : abandoned) {
    job.set_state(v1::JOB_STATE_FAILED);
    job.set_error("the coordinator stopped during the job");
    RETURN_IF_ERROR(store->UpdateJob(job));
  }
  return std::unique_ptr<Dispatcher>(
      new Dispatcher(std::move(store), metrics, std::move(environment)));
}

absl::StatusOr<v1::Job> Dispatcher::Submit(const v1::SubmitJobRequest& request) {
  if (request.request_id().empty()) return absl::InvalidArgumentError("a job needs a request id");
  const absl::MutexLock lock(&mutex_);
  if (auto known = store_->FindJobOfRequest(request.request_id());
      !absl::IsNotFound(known.status())) {
    return known;
  }
  v1::Job job;
  ASSIGN_OR_RETURN(*job.mutable_conditions(), Admit(request.spec(), scheduler_.Agents()));
  job.set_id(environment_.new_job_id());
  job.set_state(v1::JOB_STATE_RUNNING);
  RETURN_IF_ERROR(store_->AddJob(job, request.request_id(), request.spec(), environment_.now()));

  ActiveJob& active = jobs_[job.id()] = {.job = job,
                                         .spec = request.spec(),
                                         .needs = NeedsOf(request.spec()),
                                         .last_had_agent = environment_.now()};
  active.needs.chrome_version = job.conditions().chrome_version();
  scheduler_.AddJob(job.id(), active.needs);
  std::map<std::string, const v1::Budget*> budgets;
  for (const v1::Budget& budget : active.spec.budgets()) budgets[budget.flow()] = &budget;
  for (const v1::Flow& flow : active.spec.suite().flows()) {
    active.flows.push_back({.budget = budgets[flow.name()]});
    // A flow's first plan is always runs, so nothing is stored and nothing can fail.
    Advance(active, static_cast<int>(active.flows.size()) - 1).IgnoreError();
  }
  spdlog::info("job {}: {} flows on {}", job.id(), active.flows.size(),
               DescribeBrowser(active.needs.chrome_version, active.needs.mode));
  LeaseRuns();
  return job;
}

absl::StatusOr<v1::Job> Dispatcher::Cancel(const std::string& job_id) {
  const absl::MutexLock lock(&mutex_);
  const auto active = jobs_.find(job_id);
  if (active == jobs_.end()) return store_->FindJob(job_id);
  return End(active->second, v1::JOB_STATE_CANCELLED, "the job was cancelled");
}

std::vector<v1::Agent> Dispatcher::Agents() {
  const absl::MutexLock lock(&mutex_);
  return scheduler_.Agents();
}

void Dispatcher::Watch(const std::string& job_id, Peer<v1::JobEvent>& watcher) {
  const absl::MutexLock lock(&mutex_);
  const absl::StatusOr<v1::Job> job = store_->FindJob(job_id);
  absl::StatusOr<std::vector<v1::FlowResult>> results =
      job.ok() ? store_->FlowResults(job_id) : job.status();
  if (!results.ok()) {
    watcher.Close(results.status());
    return;
  }
  for (v1::FlowResult& result : *results) watcher.Send(FlowEnded(std::move(result)));
  if (const auto active = jobs_.find(job_id); active != jobs_.end()) {
    active->second.watchers.insert(&watcher);
  } else {
    SendEnd(*job, watcher);
  }
}

void Dispatcher::Unwatch(const std::string& job_id, Peer<v1::JobEvent>& watcher) {
  const absl::MutexLock lock(&mutex_);
  if (const auto active = jobs_.find(job_id); active != jobs_.end()) {
    active->second.watchers.erase(&watcher);
  }
}

AgentId Dispatcher::Attach(const v1::Agent& agent, Peer<v1::CoordinatorMessage>& peer) {
  const absl::MutexLock lock(&mutex_);
  agents_[++last_agent_] = {agent.name(), &peer};
  scheduler_.AddAgent(last_agent_, agent);
  metrics_.SetFleet(scheduler_.Agents());
  spdlog::info("agent {} joined with {} slots", agent.name(), agent.slots());
  v1::CoordinatorMessage welcome;
  welcome.mutable_welcome();
  peer.Send(std::move(welcome));
  LeaseRuns();
  return last_agent_;
}

void Dispatcher::Detach(AgentId agent) {
  const absl::MutexLock lock(&mutex_);
  const std::string name = agents_.extract(agent).mapped().name;
  spdlog::info("agent {} left", name);
  for (Run& run : scheduler_.RemoveAgent(agent)) {
    EndAttempt(agent, std::move(run), MachineFault(absl::StrCat("agent ", name, " went away")));
  }
  metrics_.SetFleet(scheduler_.Agents());
  LeaseRuns();
}

void Dispatcher::Progress(AgentId agent, const v1::AgentMessage::Progress& progress) {
  const absl::MutexLock lock(&mutex_);
  const Run* run = scheduler_.Leased(agent, progress.lease_id());
  if (const ActiveJob* job = run == nullptr ? nullptr : JobOf(*run)) {
    Announce(*job, run->flow, progress.iteration());
  }
}

void Dispatcher::Report(AgentId agent, v1::AgentMessage::Report report) {
  const absl::MutexLock lock(&mutex_);
  std::optional<Run> run = scheduler_.Release(agent, report.lease_id());
  if (!run) return;
  v1::Measurement& measurement = *report.mutable_measurement();
  if (!measurement.has_failure() && !run->protocol.has_explain() && !HasSamples(measurement)) {
    measurement = MachineFault("the agent reported no samples");
  }
  measurement.set_agent(agents_.at(agent).name);
  EndAttempt(agent, *std::move(run), std::move(measurement));
  LeaseRuns();
}

void Dispatcher::Tick() {
  const absl::MutexLock lock(&mutex_);
  const absl::Time now = environment_.now();
  for (auto next = jobs_.begin(); next != jobs_.end();) {
    ActiveJob& job = (next++)->second;
    if (scheduler_.AnyAgentMeets(job.needs)) job.last_had_agent = now;
    if (now - job.last_had_agent < kAgentGrace) continue;
    End(job, v1::JOB_STATE_FAILED,
        absl::StrCat("the last agent with ",
                     DescribeBrowser(job.needs.chrome_version, job.needs.mode),
                     " went away during the job"));
  }
}

Dispatcher::ActiveJob* Dispatcher::JobOf(const Run& run) {
  const auto job = jobs_.find(run.job);
  return job == jobs_.end() || job->second.flows[run.flow].ended ? nullptr : &job->second;
}

void Dispatcher::EndAttempt(AgentId agent, Run run, v1::Measurement measurement) {
  ActiveJob* job = JobOf(run);
  if (job == nullptr) return;
  *measurement.mutable_protocol() = run.protocol;
  metrics_.CountRun(measurement);
  if (measurement.failure().machine_fault()) {
    spdlog::warn("job {}: {}", run.job, measurement.failure().message());
    run.failed_on.push_back(agent);
    if (run.failed_on.size() < kAttemptsAtMost) {
      scheduler_.Enqueue(std::move(run));
      return;
    }
    absl::StrAppend(measurement.mutable_failure()->mutable_message(), "; gave up after ",
                    kAttemptsAtMost, " attempts");
  }

  // A run that explains has no samples, and is kept as part of the flow's result.
  absl::Status status =
      run.protocol.has_explain()
          ? absl::OkStatus()
          : store_->AddRun(run.job, job->spec.suite().flows(run.flow).name(), measurement);
  FlowState& flow = job->flows[run.flow];
  const bool failed = flow.runs.emplace_back(std::move(measurement)).has_failure();
  if (status.ok() && (failed || std::ssize(flow.runs) == flow.planned))
    status = Advance(*job, run.flow);
  if (!status.ok()) {
    End(*job, v1::JOB_STATE_FAILED, status.message());
  } else if (job->flows_ended == job->flows.size()) {
    End(*job, v1::JOB_STATE_FINISHED);
  } else if (!flow.ended) {
    Announce(*job, run.flow, 0);
  }
}

absl::Status Dispatcher::Advance(ActiveJob& job, int flow) {
  FlowState& state = job.flows[flow];
  FlowPlan plan =
      PlanFlow({job.spec, job.spec.suite().flows(flow), state.budget, job.job.conditions(),
                absl::FormatTime("%F", environment_.now(), absl::UTCTimeZone())},
               state.runs);
  if (const auto* more = std::get_if<MoreRuns>(&plan)) {
    state.planned += static_cast<int>(more->size());
    for (const v1::Protocol& protocol : *more) scheduler_.Enqueue({job.job.id(), flow, protocol});
    return absl::OkStatus();
  }
  auto& result = std::get<v1::FlowResult>(plan);
  RETURN_IF_ERROR(store_->AddFlowResult(job.job.id(), result));
  scheduler_.DropQueued(job.job.id(), flow);
  for (v1::Measurement& run : std::exchange(state.runs, {})) {
    if (!run.protocol().has_explain()) *result.add_measurements() = std::move(run);
  }
  state.ended = true;
  ++job.flows_ended;
  for (Peer<v1::JobEvent>* watcher : job.watchers) watcher->Send(FlowEnded(result));
  return absl::OkStatus();
}

void Dispatcher::Announce(const ActiveJob& job, int flow, int iteration) {
  v1::JobEvent event;
  v1::JobEvent::Progress& progress = *event.mutable_progress();
  progress.set_flow(job.spec.suite().flows(flow).name());
  progress.set_runs_ended(static_cast<int>(job.flows[flow].runs.size()));
  progress.set_runs_planned(job.flows[flow].planned);
  progress.set_iteration(iteration);
  for (Peer<v1::JobEvent>* watcher : job.watchers) watcher->Send(event);
}

v1::Job Dispatcher::End(ActiveJob& job, v1::JobState state, absl::string_view error) {
  v1::Job ended = job.job;
  ended.set_state(state);
  ended.set_error(std::string(error));
  if (const absl::Status stored = store_->UpdateJob(ended); !stored.ok()) {
    ended.set_state(v1::JOB_STATE_FAILED);
    ended.set_error(std::string(stored.message()));
  }
  spdlog::info("job {}: {}", ended.id(), ended.error().empty() ? "finished" : ended.error());
  metrics_.CountJob(ended.state());

  v1::CoordinatorMessage message;
  message.set_job_ended(ended.id());
  for (const AgentId agent : job.agents) {
    if (agents_.contains(agent)) agents_.at(agent).peer->Send(message);
  }
  for (Peer<v1::JobEvent>* watcher : job.watchers) SendEnd(ended, *watcher);
  scheduler_.RemoveJob(ended.id());
  metrics_.SetQueuedRuns(scheduler_.QueuedRuns());
  jobs_.erase(ended.id());
  return ended;
}

void Dispatcher::LeaseRuns() {
  for (const Scheduler::Grant& grant : scheduler_.Assign()) {
    ActiveJob& job = jobs_.at(grant.run.job);
    job.agents.insert(grant.agent);
    v1::CoordinatorMessage message;
    v1::Lease& lease = *message.mutable_lease();
    lease.set_id(grant.lease);
    lease.set_job_id(grant.run.job);
    v1::RunSpec& run = *lease.mutable_run();
    *run.mutable_flow() = job.spec.suite().flows(grant.run.flow);
    *run.mutable_site() = job.spec.suite().site();
    *run.mutable_conditions() = job.job.conditions();
    *run.mutable_protocol() = grant.run.protocol;
    agents_.at(grant.agent).peer->Send(std::move(message));
    Announce(job, grant.run.flow, 0);
  }
  metrics_.SetQueuedRuns(scheduler_.QueuedRuns());
}

}  // namespace leakfarm
