#pragma once

#include <map>
#include <set>
#include <string>

#include "agent/cdp/connection.h"

namespace leakfarm {

// What a page's DevTools events have told us so far.
struct PageState {
  void Apply(const std::string& method, const Json& params);

  // The id of the main frame.
  std::string frame;
  // The address and HTTP status of the present document.
  std::string url;
  int http_status = 0;
  // Rises whenever the document is replaced.
  int documents = 0;
  // Rises with every navigation, within a document or to a new one.
  int navigations = 0;
  bool loading = false;
  bool crashed = false;
  // Rises whenever a stretch of virtual time has run out.
  int time_budgets_spent = 0;
  // The ids of the requests in flight, while the Network domain is enabled.
  std::set<std::string> requests;
  // The first few different uncaught exceptions, and how often each was thrown.
  std::map<std::string, int> errors;
};

// "TypeError: x is not a function", from a Runtime.ExceptionDetails.
std::string DescribeException(const Json& details);

}  // namespace leakfarm
