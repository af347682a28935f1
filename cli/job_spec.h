#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/job.pb.h"

namespace leakfarm {

// What was typed after `check` or `calibrate`.
struct JobOptions {
  bool calibrate = false;
  std::filesystem::path suite = "leakfarm.yaml";
  std::vector<std::string> flows;
  v1::Profile profile = v1::PROFILE_PR;
  int runs = 0;
  std::string build;
  std::string base_url;
  std::string increase_reason;
  // Empty runs a farm inside this process, with the next two.
  std::string farm;
  std::string chrome;
  int slots = 1;
  std::filesystem::path out = "leakfarm-out";
  bool json = false;
};

struct PreparedJob {
  // The digests of these folders are not filled in yet. Each is empty if the suite has none.
  v1::JobSpec spec;
  std::filesystem::path site_folder;
  std::filesystem::path source_maps;
};

// Reads the suite and its budgets, and keeps what `options` ask for.
absl::StatusOr<PreparedJob> PrepareJob(const JobOptions& options);

// The command line that calibrates what `options` check.
std::string RecalibrateCommand(const JobOptions& options);

}  // namespace leakfarm
