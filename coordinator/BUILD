load("//tools:rules.bzl", "module")

package(default_visibility = ["//visibility:private"])

module(
    name = "scheduler",
    deps = [
        "//analysis:conditions",
        "//proto:job",
    ],
)

module(
    name = "admission",
    deps = [
        ":scheduler",
        "//analysis:budget",
        "//analysis:limits",
        "//proto:status_macros",
    ],
)

module(
    name = "farm_metrics",
    deps = [
        "//proto:job",
        "@system//:prometheus",
    ],
)

module(
    name = "dispatcher",
    test_deps = ["//analysis:synthetic_runs"],
    deps = [
        ":admission",
        ":farm_metrics",
        "//analysis:flow_plan",
        "//coordinator/store",
        "//proto:farm",
        "//proto:work",
        "@system//:spdlog",
    ],
)

module(
    name = "stream_peer",
    deps = [
        ":dispatcher",
        "//wire:rpc",
    ],
)

module(
    name = "services",
    deps = [
        ":stream_peer",
        "//proto:farm_grpc",
        "//proto:work_grpc",
    ],
)

module(
    name = "blob_service",
    deps = [
        "//proto:blobs_grpc",
        "//wire:digest",
    ],
)

module(
    name = "coordinator",
    visibility = ["//:coordinator_and_above"],
    deps = [
        ":blob_service",
        ":services",
        "//wire:http_listener",
        "//wire:random_id",
        "@system//:re2",
    ],
)
