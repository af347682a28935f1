workspace(name = "leakfarm")

load("//tools:native_rules.bzl", "native_rules")
load("//tools:system_libraries.bzl", "system_libraries")

native_rules()

system_libraries(
    name = "system",
    packages = {
        "absl": [
            "absl_cleanup",
            "absl_flat_hash_map",
            "absl_statusor",
            "absl_str_format",
            "absl_synchronization",
            "absl_time",
        ],
        "archive": ["libarchive"],
        "crypto": ["libcrypto"],
        "grpc": ["grpc++"],
        "gtest": ["gmock_main"],
        "highway": ["libhwy"],
        "httplib": ["cpp-httplib"],
        "prometheus": ["prometheus-cpp-core"],
        "protobuf": ["protobuf"],
        "re2": ["re2"],
        "spdlog": ["spdlog"],
        "sqlite": ["sqlite3"],
        "yaml": ["yaml-cpp"],
    },
)
