#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Returns from the calling function if `expression`, an absl::Status, is an error.
#define RETURN_IF_ERROR(expression)                                            \
  do {                                                                         \
    if (absl::Status returned = (expression); !returned.ok()) return returned; \
  } while (false)

// Assigns the value of an absl::StatusOr to `target`, or returns its error.
#define ASSIGN_OR_RETURN(target, ...) \
  LEAKFARM_ASSIGN_OR_RETURN(LEAKFARM_JOIN(status_or_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define LEAKFARM_ASSIGN_OR_RETURN(result, target, ...) \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return result.status();            \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define LEAKFARM_JOIN(left, right) LEAKFARM_JOIN_EXPANDED(left, right)
#define LEAKFARM_JOIN_EXPANDED(left, right) left##right
