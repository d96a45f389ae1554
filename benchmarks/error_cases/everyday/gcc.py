"""Everyday errors of C and C++ builds. The labels are model-labelled."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "libm-not-linked",
        "undefined reference to .(sqrt|pow|log)",
        "The maths library was not linked. Add -lm after the object files (target_link_libraries(... m) in CMake).",
        [
            "#include <math.h> @@ n = (int)sqrt(n);",
            "#include <math.h> @@ double growth = pow(1.05, n);\nn += (int)growth;",
            "#include <math.h>\nstatic double score(double x) { return log(x) / sqrt(x); } @@ n = (int)score(n);",
        ],
        [
            Unseen("zlib-not-linked", "undefined reference to .crc32", "#include <zlib.h> @@ n = (int)crc32(0, 0, n);"),
            Unseen(
                "own-source-not-linked",
                "undefined reference to .log_init",
                "int log_init(int level); @@ n = log_init(n);",
            ),
        ],
    ),
    Family(
        "curl-headers-missing",
        "curl/curl.h: No such file",
        "The libcurl headers were not installed: apt-get install libcurl4-openssl-dev.",
        [
            "#include <curl/curl.h> @@ curl_global_init(0);",
            "#include <stdio.h>\n#include <curl/curl.h> @@ CURL *handle = curl_easy_init();",
            Case(
                "",
                {"include/http.h": "#pragma once\n#include <curl/curl.h>\n", "src/client.c": '#include "http.h"\n'},
                "gcc -Iinclude -c src/client.c",
            ),
        ],
        [
            Unseen("libpq-headers-missing", "libpq-fe.h: No such file", "#include <libpq-fe.h> @@ n = PQlibVersion();"),
            Unseen(
                "include-path-missing",
                "curl_util.h: No such file",
                Case('#include "net/curl_util.h" @@ n++;', {"include/net/curl_util.h": "#pragma once\n"}),
            ),
        ],
    ),
    Family(
        "string-h-missing",
        "implicit declaration of function .(strlen|memset|strcmp)",
        "The string functions were used without their header. Add #include <string.h>.",
        [
            'n += strlen("header");',
            "char buffer[16];\nmemset(buffer, 0, sizeof buffer);\nn += buffer[0];",
            '#include <stdlib.h> @@ const char *mode = getenv("MODE");\nif (mode && strcmp(mode, "fast") == 0) n++;',
        ],
        [
            Unseen("unistd-h-missing", "implicit declaration of function .usleep", "#include <string.h> @@ usleep(n);"),
            Unseen(
                "windows-only-function",
                "implicit declaration of function .stricmp",
                '#include <string.h> @@ n += stricmp("a", "A");',
            ),
        ],
    ),
    Family(
        "global-in-header",
        "multiple definition of",
        "A header defined a global variable, so each object file had a copy. Declare it extern "
        "in the header and define it in one .c file.",
        [
            Case(
                "",
                {
                    "config.h": "int verbose;\n",
                    "a.c": '#include "config.h"\nint main(void) { return verbose; }\n',
                    "log.c": '#include "config.h"\n',
                },
                "gcc a.c log.c -o logger",
            ),
            Case(
                "",
                {
                    "state.h": "long frame_count = 0;\n",
                    "game.c": '#include "state.h"\nint main(void) { return 0; }\n',
                    "draw.c": '#include "state.h"\n',
                    "Makefile": "game: game.o draw.o\n\t$(CC) -o $@ $^\n",
                },
                "make",
            ),
            Case(
                "",
                {
                    "inc/io.h": "char rx_buffer[64];\n",
                    "src/uart.c": '#include "io.h"\n',
                    "src/boot.c": '#include "io.h"\nint main(void) { return 0; }\n',
                },
                "gcc -g -Iinc src/uart.c src/boot.c -o firmware",
            ),
        ],
        [Unseen("two-mains", "multiple definition of .main", "int main(void) { return 0; } @@ n++;")],
    ),
    Family(
        "needs-cpp20",
        "has no member named .(contains|starts_with)",
        "That member arrived in C++20 and the build used C++17. Compile with -std=c++20.",
        [
            "#include <map> @@ std::map<int, int> seen;\nif (seen.contains(n)) n++;",
            '#include <string> @@ std::string path = "/api/users";\nn += path.starts_with("/api");',
            "#include <unordered_set> @@ std::unordered_set<long> ids{1, 2};\nn = ids.contains(n) ? 1 : 0;",
        ],
        [
            Unseen(
                "vector-has-no-contains",
                "has no member named .contains",
                "#include <vector> @@ std::vector<int> seen;\nif (seen.contains(n)) n++;",
            )
        ],
        "c++",
    ),
    Family(
        "cstdint-missing",
        "uint(8|32|64)_t",
        "The fixed-width integer types need #include <stdint.h>.",
        [
            "uint32_t crc = 0;\nn += crc;",
            "struct packet { uint8_t kind; }; @@ n += sizeof(struct packet);",
            "static uint64_t ticks(void) { return 4; } @@ n += ticks();",
        ],
        [
            Unseen("stdbool-missing", "unknown type name .bool", "bool done = 0;\nn += done;"),
            Unseen("semicolon-missing", "expected", "int total = n * 2\nn = total;", False),
        ],
    ),
    Family(
        "makefile-spaces",
        "missing separator",
        "The recipe lines of the Makefile were indented with spaces. Indent them with a tab.",
        [
            Case("", {"Makefile": "app: main.c\n    gcc main.c -o app\n"}, "make"),
            Case("", {"Makefile": "CC = gcc\nCFLAGS = -O2\n\nall:\n        $(CC) $(CFLAGS) -c main.c\n"}, "make all"),
            Case(
                "",
                {"native/Makefile": "include rules.mk\n", "native/rules.mk": "OUT = build\n\nclean:\n  echo $(OUT)\n"},
                "make -C native clean",
            ),
        ],
        [
            Unseen(
                "make-source-renamed",
                "No rule to make target",
                Case("", {"Makefile": "app: main.o parser.o\n\tgcc -o $@ $^\n"}, "make"),
                False,
            )
        ],
    ),
]
