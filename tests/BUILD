load("//tools:rules.bzl", "module")

module(
    name = "harness",
    testonly = True,
    data = [
        "corpus/leakfarm.yaml",
        "//cli:leakfarm",
        "//examples",
    ] + glob([
        "corpus/*.html",
        "corpus/*.json",
        "fixtures/**",
        "oracle/*.json",
        "oracle/*.mjs",
    ]),
    deps = [
        "//agent/process:scratch_folder",
        "//proto:result",
        "@system//:gtest",
        "@system//:re2",
    ],
)

# These drive the real binary and the real Chrome, so they run outside Bazel's sandbox.
[
    cc_test(
        name = source[:-len(".cc")],
        size = "large",
        srcs = [source],
        local = True,
        deps = [
            ":harness",
            "//analysis/report:finding_text",
            "@system//:httplib",
        ],
    )
    for source in glob(["*_test.cc"])
]
