load("//tools:rules.bzl", "module")

package(default_visibility = ["//agent:__subpackages__"])

module(
    name = "connection",
    deps = [
        "//agent/process:descriptor",
        "@system//:re2",
    ],
)
