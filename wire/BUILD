load("//tools:rules.bzl", "module")

package(default_visibility = ["//:may_do_io"])

module(
    name = "rpc",
    deps = ["@system//:grpc"],
)

module(
    name = "digest",
    deps = ["@system//:crypto"],
)

module(
    name = "blob_client",
    deps = [
        ":digest",
        ":rpc",
        "//proto:blobs_grpc",
        "//proto:status_macros",
    ],
)

module(
    name = "http_listener",
    deps = ["@system//:httplib"],
)

module(name = "random_id")
