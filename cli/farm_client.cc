#include "cli/farm_client.h"

#include "absl/strings/str_cat.h"
#include "grpcpp/channel.h"
#include "proto/farm.grpc.pb.h"
#include "proto/status_macros.h"
#include "wire/random_id.h"

namespace leakfarm {
namespace {

struct BriefCall : grpc::ClientContext {
  explicit BriefCall(int seconds = 20) {
    set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(seconds));
  }
};

}  // namespace

absl::Status FarmClient::Explain(const grpc::Status& status) const {
  if (status.error_code() != grpc::UNAVAILABLE && status.error_code() != grpc::DEADLINE_EXCEEDED) {
    return FromGrpc(status);
  }
  return absl::UnavailableError(absl::StrCat("no answer from a coordinator at ", address_,
                                             "; is it running? (", status.error_message(), ")"));
}

absl::StatusOr<v1::Job> FarmClient::Submit(const v1::JobSpec& spec) const {
  v1::SubmitJobRequest request;
  request.set_request_id(RandomId());
  *request.mutable_spec() = spec;
  BriefCall call;
  v1::Job job;
  RETURN_IF_ERROR(Explain(v1::Farm::Stub(channel_).SubmitJob(&call, request, &job)));
  return job;
}

absl::Status FarmClient::Follow(const std::string& job_id, const std::stop_token& stop,
                                const std::function<void(const v1::JobEvent&)>& on_event) const {
  v1::Farm::Stub farm(channel_);
  v1::WatchJobRequest watch;
  watch.set_job_id(job_id);
  grpc::ClientContext stream;
  const std::stop_callback hang_up(stop, [&] { stream.TryCancel(); });
  const auto reader = farm.WatchJob(&stream, watch);
  v1::Job job;
  for (v1::JobEvent event; reader->Read(&event);) {
    if (event.has_job_ended()) job = event.job_ended();
    on_event(event);
  }
  const grpc::Status ended = reader->Finish();

  if (stop.stop_requested()) {
    v1::CancelJobRequest cancel;
    cancel.set_job_id(job_id);
    BriefCall call(3);
    farm.CancelJob(&call, cancel, &job);
    return absl::CancelledError("interrupted");
  }
  if (job.state() == v1::JOB_STATE_FINISHED) return absl::OkStatus();
  if (!job.error().empty()) return absl::AbortedError(job.error());
  return absl::UnavailableError(absl::StrCat("lost the coordinator at ", address_,
                                             " during the job (", ended.error_message(), ")"));
}

absl::StatusOr<v1::ListAgentsResponse> FarmClient::ListAgents() const {
  BriefCall call;
  v1::ListAgentsResponse agents;
  RETURN_IF_ERROR(Explain(v1::Farm::Stub(channel_).ListAgents(&call, {}, &agents)));
  return agents;
}

}  // namespace leakfarm
