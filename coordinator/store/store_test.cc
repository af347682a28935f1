#include "coordinator/store/store.h"

#include <SQLiteCpp/SQLiteCpp.h>

#include "gmock/gmock.h"

namespace leakfarm {
namespace {

using testing::HasSubstr;

std::string Refusal(const std::string& path) { return Store::Open(path).status().ToString(); }

TEST(Store, KeepsRawSamplesThroughARestart) {
  const std::string path = testing::TempDir() + "/kept.db";
  v1::Job job;
  job.set_id("job");
  v1::Measurement run;
  run.add_series()->add_values(1234567);
  v1::FlowResult result;
  result.set_name("'; DROP TABLE runs; --");
  {
    const auto store = *Store::Open(path);
    ASSERT_TRUE(store->AddJob(job, "request", {}, absl::UnixEpoch()).ok());
    ASSERT_TRUE(store->AddRun("job", result.name(), run).ok());
    ASSERT_TRUE(store->AddFlowResult("job", result).ok());
    EXPECT_THAT(Refusal(path), HasSubstr("locked"));
  }
  const auto store = *Store::Open(path);
  EXPECT_EQ(store->FindJobOfRequest("request")->id(), "job");
  EXPECT_EQ(store->FlowResults("job")->at(0).measurements(0).series(0).values(0), 1234567);
  EXPECT_TRUE(absl::IsNotFound(store->FindJob("other").status()));
}

TEST(Store, RefusesANewerOrForeignDatabase) {
  const std::string path = testing::TempDir() + "/other.db";
  const auto change = [&](const char* sql) {
    SQLite::Database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec(sql);
  };
  change("CREATE TABLE invoices (id)");
  EXPECT_THAT(Refusal(path), HasSubstr("not a leakfarm database"));
  change("PRAGMA user_version = 99");
  EXPECT_THAT(Refusal(path), HasSubstr("schema 99"));
}

}  // namespace
}  // namespace leakfarm
