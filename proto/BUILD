load("//tools:rules.bzl", "module", "proto_library")

package(default_visibility = ["//visibility:public"])

proto_library(name = "suite")

proto_library(name = "heap")

proto_library(
    name = "run",
    deps = [
        ":heap",
        ":suite",
    ],
)

proto_library(
    name = "budget",
    deps = [":run"],
)

proto_library(
    name = "result",
    deps = [":budget"],
)

proto_library(
    name = "job",
    deps = [":budget"],
)

proto_library(
    name = "farm",
    service = True,
    deps = [
        ":job",
        ":result",
    ],
)

proto_library(
    name = "work",
    service = True,
    deps = [":job"],
)

proto_library(
    name = "blobs",
    service = True,
)

module(name = "status_macros")
