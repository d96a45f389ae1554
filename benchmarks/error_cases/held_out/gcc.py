"""Held-out C and C++ cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around

MAIN = "int main(void) { return 0; }\n"


def shared(header: str, line: str, first: str, second: str, command: str) -> Case:
    include = f'#include "{header}"\n'
    return Case("", {header: f"#pragma once\n{line}\n", first: include + MAIN, second: include}, command)


FAMILIES = [
    Family(
        "global-in-header",
        "multiple definition of",
        "A header defines a global. Declare it extern there, and define it in one source file.",
        [
            shared("config.h", "int verbose;", "main.c", "log.c", "gcc -g main.c log.c -o logd"),
            shared(
                "state.h", "long tick_count = 0;", "game.c", "timer.c", "gcc -g -c game.c timer.c && gcc game.o timer.o"
            ),
            shared(
                "paths.hpp",
                "char data_dir[64];",
                "cli.cpp",
                "store.cpp",
                "make CXXFLAGS=-g cli.o store.o && g++ cli.o store.o",
            ),
        ],
        [Unseen("two-mains", "multiple definition of `main'", MAIN + "@@ n++;")],
    ),
    Family(
        "link-hiredis",
        "cannot find -lhiredis",
        "Install libhiredis-dev, which has the library that -lhiredis names.",
        [
            Case("", {"cache.c": MAIN}, "gcc cache.c -lhiredis -o cache"),
            Case("", {"relay.cpp": MAIN, "Makefile": "LDLIBS = -pthread -lhiredis\nrelay: relay.cpp\n"}, "make"),
            Case(
                "",
                {
                    "src/pub.c": MAIN,
                    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(pub C)\n"
                    "add_executable(pub src/pub.c)\ntarget_link_libraries(pub hiredis)\n",
                },
                "cmake -B build && cmake --build build",
            ),
        ],
        [Unseen("link-snappy", "cannot find -lsnappy", Case("", {"pack.c": MAIN}, "gcc pack.c -lsnappy -o pack"))],
    ),
    Family(
        "include-memory",
        "(unique|shared)_ptr. (is not a member|in namespace)",
        "Add #include <memory>.",
        [
            "std::unique_ptr<int> slot;",
            "struct Node {\n    std::unique_ptr<Node> next;\n}; @@ n += sizeof(Node);",
            "#include <cstdio> @@ std::shared_ptr<FILE> log;\nstd::unique_ptr<char[]> line;",
        ],
        [Unseen("include-optional", "optional. is not a member", "std::optional<int> slot;")],
        dialect="c++",
    ),
    Family(
        "copied-unique-ptr",
        "deleted function .*unique_ptr",
        "A unique_ptr cannot be copied. Hand it over with std::move, or take a reference.",
        [
            "#include <memory> @@ auto first = std::make_unique<int>(n);\nauto second = first;",
            "#include <memory>\nstruct Job {};\nvoid submit(std::unique_ptr<Job>) {} @@ std::unique_ptr<Job> job;\n"
            "submit(job);",
            "#include <memory>\nstruct Owner {\n    std::unique_ptr<long> held;\n"
            "    Owner(std::unique_ptr<long> given) : held(given) {}\n}; @@ n++;",
        ],
        [Unseen("no-default-constructor", "deleted function", "struct Job { int &count; }; @@ Job job;")],
        dialect="c++",
    ),
    Family(
        "case-crosses-init",
        "jump to case label",
        "A case declares a variable. Put braces around the body of that case.",
        [
            "switch (n) {\ncase 1:\n    int twice = n * 2;\n    return twice;\ncase 2:\n    break;\n}",
            "enum Key { Up, Down, Quit }; @@ switch (Key(n)) {\ncase Up:\n    double step = 0.5;\n    n += step;\n"
            "    break;\ncase Down:\ncase Quit:\n    break;\n}",
            "#include <string> @@ switch (n) {\ncase 'q':\n    std::string reply;\n    break;\ndefault:\n    n = 0;\n}",
        ],
        [
            Unseen(
                "duplicate-case",
                "duplicate case value",
                "switch (n) {\ncase 1:\n    break;\ncase 1:\n    break;\n}",
                alike=False,
            )
        ],
        dialect="c++",
    ),
    around("header-pcap", Unseen("header-zmq", "zmq.h: No such", "#include <zmq.h> @@ n++;")),
    around("include-string", Unseen("include-stdlib", "function .atoi", 'n = atoi("12");')),
]
