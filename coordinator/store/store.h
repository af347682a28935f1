#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "proto/job.pb.h"
#include "proto/result.pb.h"

namespace SQLite {  // NOLINT(readability-identifier-naming): the library's name.
class Database;
}

namespace leakfarm {

// Jobs, raw samples and results, in SQLite. A write that has returned survives a crash of this
// process. Not thread-safe: the dispatcher owns it.
class Store {
 public:
  static constexpr char kInMemory[] = ":memory:";

  // Creates the database or migrates it. Refuses one that a newer leakfarm wrote, one that is not
  // ours, and one that another coordinator has open.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& path);
  ~Store();

  absl::Status AddJob(const v1::Job& job, const std::string& request_id, const v1::JobSpec& spec,
                      absl::Time now);
  absl::Status UpdateJob(const v1::Job& job);
  // Both fail with NotFound.
  absl::StatusOr<v1::Job> FindJob(const std::string& id);
  absl::StatusOr<v1::Job> FindJobOfRequest(const std::string& request_id);
  absl::StatusOr<std::vector<v1::Job>> RunningJobs();

  absl::Status AddRun(const std::string& job_id, const std::string& flow,
                      const v1::Measurement& run);
  // `result` is without its measurements, which are the flow's runs.
  absl::Status AddFlowResult(const std::string& job_id, const v1::FlowResult& result);
  // With their measurements, in the order that the flows ended.
  absl::StatusOr<std::vector<v1::FlowResult>> FlowResults(const std::string& job_id);

 private:
  explicit Store(std::unique_ptr<SQLite::Database> database);

  const std::unique_ptr<SQLite::Database> database_;
};

}  // namespace leakfarm
