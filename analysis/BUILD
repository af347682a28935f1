load("//tools:rules.bzl", "module")

package(default_visibility = ["//:analysis_and_above"])

module(name = "limits")

module(name = "statistics")

module(
    name = "text",
    deps = ["@system//:re2"],
)

module(
    name = "metrics",
    deps = [
        "//proto:run",
        "@system//:re2",
    ],
)

module(
    name = "conditions",
    deps = ["//proto:run"],
)

module(
    name = "protocol",
    deps = ["//proto:budget"],
)

module(
    name = "growth",
    test_deps = [":synthetic_runs"],
    deps = [
        ":statistics",
        "//proto:result",
    ],
)

module(
    name = "run_verdict",
    deps = [
        ":growth",
        ":metrics",
    ],
)

module(
    name = "budget",
    deps = [
        ":conditions",
        ":metrics",
        ":statistics",
        "//proto:budget",
    ],
)

module(
    name = "aggregate",
    deps = [
        ":budget",
        ":run_verdict",
    ],
)

module(
    name = "follow_up",
    deps = [":run_verdict"],
)

module(
    name = "flow_plan",
    test_deps = [":synthetic_runs"],
    deps = [
        ":aggregate",
        ":follow_up",
        ":protocol",
        "//proto:job",
    ],
)

module(
    name = "synthetic_runs",
    testonly = True,
    deps = [
        ":protocol",
        ":run_verdict",
    ],
)
