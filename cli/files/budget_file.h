#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/budget.pb.h"

namespace leakfarm {

// shop/leakfarm.yaml has its budgets in shop/leakfarm.budgets.yaml.
std::filesystem::path BudgetFileOf(std::filesystem::path suite_file);

// Every budget in the file; none if it does not exist.
// A mistake in it is InvalidArgument: "FILE:LINE: cause".
absl::StatusOr<std::vector<v1::Budget>> ReadBudgets(const std::filesystem::path& file);

// Adds `budgets` to the file, each in place of the one for its flow and profile, and keeps the
// rest. A reader sees the old file or the new, and two writers do not lose each other's work.
absl::Status UpdateBudgets(const std::filesystem::path& file, std::span<const v1::Budget> budgets);

}  // namespace leakfarm
