#include "coordinator/store/store.h"

#include <SQLiteCpp/SQLiteCpp.h>

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "coordinator/store/schema_1.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

// Migration N takes the schema from version N - 1 to N. Released ones never change.
constexpr std::array<const char*, 1> kMigrations = {kSchema1};

void Bind(SQLite::Statement& statement, int position, const google::protobuf::Message& message) {
  const std::string bytes = message.SerializeAsString();
  statement.bind(position, bytes.data(), static_cast<int>(bytes.size()));
}
void Bind(SQLite::Statement& statement, int position, const std::string& text) {
  statement.bind(position, text);
}
void Bind(SQLite::Statement& statement, int position, int64_t number) {
  statement.bind(position, number);
}

// Runs `sql`, and parses the first column of each row that it gives.
template <typename Message = v1::Job, typename... Values>
absl::StatusOr<std::vector<Message>> Query(SQLite::Database& database, const char* sql,
                                           const Values&... values) try {
  SQLite::Statement statement(database, sql);
  int position = 0;
  (Bind(statement, ++position, values), ...);
  std::vector<Message> rows;
  while (statement.executeStep()) {
    if (!rows.emplace_back().ParseFromString(statement.getColumn(0).getString())) {
      return absl::DataLossError("the database holds a damaged record");
    }
  }
  return rows;
} catch (const SQLite::Exception& error) {
  return absl::InternalError(absl::StrCat("database: ", error.what()));
}

absl::StatusOr<v1::Job> OneJob(const absl::StatusOr<std::vector<v1::Job>>& jobs) {
  RETURN_IF_ERROR(jobs.status());
  if (jobs->empty()) return absl::NotFoundError("there is no such job");
  return jobs->front();
}

// Throws SQLite::Exception.
void Migrate(SQLite::Database& database) {
  database.exec("PRAGMA locking_mode = EXCLUSIVE");
  const int version = database.execAndGet("PRAGMA user_version").getInt();
  if (version > std::ssize(kMigrations)) {
    throw SQLite::Exception(absl::StrFormat("it has schema %d and this leakfarm knows %d; upgrade",
                                            version, kMigrations.size()));
  }
  if (version <= 0 && database.execAndGet("SELECT count(*) FROM sqlite_master").getInt() > 0) {
    throw SQLite::Exception("it is not a leakfarm database");
  }
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
  SQLite::Transaction transaction(database);
  for (size_t next = version; next < kMigrations.size(); ++next) database.exec(kMigrations[next]);
  database.exec(absl::StrCat("PRAGMA user_version = ", kMigrations.size()));
  transaction.commit();
}

}  // namespace

Store::Store(std::unique_ptr<SQLite::Database> database) : database_(std::move(database)) {}

Store::~Store() = default;

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::string& path) try {
  auto database =
      std::make_unique<SQLite::Database>(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
  Migrate(*database);
  return std::unique_ptr<Store>(new Store(std::move(database)));
} catch (const SQLite::Exception& error) {
  return absl::FailedPreconditionError(absl::StrCat("cannot open ", path, ": ", error.what()));
}

absl::Status Store::AddJob(const v1::Job& job, const std::string& request_id,
                           const v1::JobSpec& spec, absl::Time now) {
  return Query(*database_, "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?)", job.id(), request_id,
               spec.suite().project(), absl::ToUnixSeconds(now), job.state(), job, spec)
      .status();
}

absl::Status Store::UpdateJob(const v1::Job& job) {
  return Query(*database_, "UPDATE jobs SET state = ?, job = ? WHERE id = ?", job.state(), job,
               job.id())
      .status();
}

absl::StatusOr<v1::Job> Store::FindJob(const std::string& id) {
  return OneJob(Query(*database_, "SELECT job FROM jobs WHERE id = ?", id));
}

absl::StatusOr<v1::Job> Store::FindJobOfRequest(const std::string& request_id) {
  return OneJob(Query(*database_, "SELECT job FROM jobs WHERE request_id = ?", request_id));
}

absl::StatusOr<std::vector<v1::Job>> Store::RunningJobs() {
  return Query(*database_, "SELECT job FROM jobs WHERE state = ?", v1::JOB_STATE_RUNNING);
}

absl::Status Store::AddRun(const std::string& job_id, const std::string& flow,
                           const v1::Measurement& run) {
  return Query(*database_, "INSERT INTO runs VALUES (NULL, ?, ?, ?)", job_id, flow, run).status();
}

absl::Status Store::AddFlowResult(const std::string& job_id, const v1::FlowResult& result) {
  return Query(*database_, "INSERT INTO flow_results VALUES (?, ?, ?)", job_id, result.name(),
               result)
      .status();
}

absl::StatusOr<std::vector<v1::FlowResult>> Store::FlowResults(const std::string& job_id) {
  ASSIGN_OR_RETURN(
      auto results,
      Query<v1::FlowResult>(
          *database_, "SELECT result FROM flow_results WHERE job_id = ? ORDER BY rowid", job_id));
  for (v1::FlowResult& result : results) {
    ASSIGN_OR_RETURN(
        const auto runs,
        Query<v1::Measurement>(
            *database_, "SELECT measurement FROM runs WHERE job_id = ? AND flow = ? ORDER BY id",
            job_id, result.name()));
    result.mutable_measurements()->Add(runs.begin(), runs.end());
  }
  return results;
}

}  // namespace leakfarm
