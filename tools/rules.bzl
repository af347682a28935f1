"""The project's build macros."""

def proto_library(name, deps = [], service = False):
    """Compiles NAME.proto into `:NAME`, and its gRPC stubs into `:NAME_grpc`.

    The stubs are a library of their own because gRPC's headers are slow to compile.

    Args:
      name: the file's name without `.proto`.
      deps: the names of the protos that it imports.
      service: whether the file declares a service.
    """
    messages = [name + ".pb.cc", name + ".pb.h"]
    stubs = [name + ".grpc.pb.cc", name + ".grpc.pb.h"] if service else []
    plugin = "--grpc_out=$(BINDIR) --plugin=protoc-gen-grpc=$$(command -v grpc_cpp_plugin)"
    native.genrule(
        name = name + "_sources",
        srcs = native.glob(["*.proto"]),
        outs = messages + stubs,
        cmd = "protoc -I. --cpp_out=$(BINDIR) %s $(location %s.proto)" % (plugin if service else "", name),
    )
    native.cc_library(
        name = name,
        srcs = messages[:1],
        hdrs = messages[1:],
        deps = deps + ["@system//:protobuf"],
    )
    if service:
        native.cc_library(
            name = name + "_grpc",
            srcs = stubs[:1],
            hdrs = stubs[1:],
            copts = ["-Wno-unused-parameter"],
            deps = [name, "@system//:grpc"],
            visibility = ["//:may_do_io"],
        )

def embedded_text(name, src, constant):
    """Makes NAME.h, in which `leakfarm::CONSTANT` holds the text of `src`.

    Args:
      name: the library, and its header's name without `.h`.
      src: a text file.
      constant: the name of the C++ constant.
    """
    opening = '#pragma once\\nnamespace leakfarm {\\ninline constexpr char %s[] = R"embedded(' % constant
    native.genrule(
        name = name + "_header",
        srcs = [src],
        outs = [name + ".h"],
        cmd = """{ printf '%s'; cat $<; printf ')embedded";\\n}\\n'; } > $@""" % opening,
    )
    native.cc_library(name = name, hdrs = [name + ".h"])

def module(name, deps = [], test_deps = None, **kwargs):
    """Builds NAME.h and NAME.cc as one library, and NAME_test.cc, if there is one, as its test.

    Args:
      name: the library, and its files' name without the ending.
      deps: what the library needs.
      test_deps: what the test needs besides.
      **kwargs: passed to `cc_library`.
    """
    native.cc_library(
        name = name,
        srcs = native.glob([name + ".cc"], allow_empty = True),
        hdrs = [name + ".h"],
        deps = deps + ["@system//:absl"],
        **kwargs
    )
    if native.glob([name + "_test.cc"], allow_empty = True):
        native.cc_test(
            name = name + "_test",
            size = "small",
            srcs = [name + "_test.cc"],
            deps = [name, "@system//:gtest"] + (test_deps or []),
        )
