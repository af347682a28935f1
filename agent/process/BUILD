load("//tools:rules.bzl", "embedded_text", "module")

package(default_visibility = ["//:agent_and_above"])

module(name = "descriptor")

embedded_text(
    name = "watchdog_script",
    src = "watchdog.sh",
    constant = "kWatchdogScript",
)

module(
    name = "child",
    deps = [
        ":descriptor",
        ":watchdog_script",
        "//proto:status_macros",
    ],
)

module(
    name = "scratch_folder",
    deps = [":child"],
)

module(name = "machine")

module(
    name = "output",
    deps = ["//analysis:text"],
)
