#pragma once

#include <string>

#include "google/protobuf/util/json_util.h"

namespace leakfarm {

// What `--json` prints: proto3 JSON with the protos' own field names, and with zero values.
inline std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  options.add_whitespace = true;
  std::string json;
  google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

}  // namespace leakfarm
