# Who may depend on whom: cli -> coordinator, agent -> analysis, wire -> proto.

package_group(
    name = "analysis_and_above",
    includes = [
        ":agent_and_above",
        ":coordinator_and_above",
    ],
    packages = ["//analysis/..."],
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
    includes = [
        ":agent_and_above",
        ":coordinator_and_above",
    ],
    packages = ["//wire/..."],
)
