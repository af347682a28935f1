# Who may depend on whom: cli -> coordinator, agent -> analysis, wire -> proto.

package_group(
    name = "above_analysis",
    includes = [
        ":agent_and_above",
        ":coordinator_and_above",
    ],
)

package_group(
    name = "agent_and_above",
    packages = [
        "//agent/...",
        "//cli/...",
        "//tests/...",
    ],
)

package_group(
    name = "coordinator_and_above",
    packages = [
        "//cli/...",
        "//coordinator/...",
        "//tests/...",
    ],
)

# Everything but analysis, which has no sockets, processes or clock.
package_group(
    name = "may_do_io",
    includes = [":above_analysis"],
    packages = ["//wire/..."],
)
