"""Held-out errors from gcc and g++."""

from benchmarks.error_cases.model import Family, Unseen

FAMILIES = [
    Family(
        "libm-not-linked",
        "undefined reference to .(sqrt|pow|log)",
        "The math library was not linked. Add -lm after the objects (target_link_libraries(... m) in CMake).",
        [
            "#include <math.h> @@ n = (int)sqrt(n);",
            "#include <math.h>\nstatic double grow(double rate, int years) { return pow(1 + rate, years); "
            "} @@ n = grow(0.05, n);",
            "#include <math.h> @@ double r = sqrt(n * 2.0);\nn = log(r) + sin(r);",
        ],
        [
            Unseen(
                "zlib-not-linked",
                "undefined reference to .crc32",
                "unsigned long crc32(unsigned long, const void *, unsigned); @@ n = (int)crc32(0, &n, 4);",
            ),
            Unseen(
                "own-function-not-defined",
                "undefined reference to .log_event",
                "int log_event(int); @@ n = log_event(n);",
            ),
        ],
    ),
    Family(
        "string-h-missing",
        "implicit declaration of function .(strlen|strcmp|memset)",
        "Add #include <string.h>.",
        [
            'const char *name = "abc";\nn = strlen(name);',
            '#include <stdio.h> @@ char mode[8] = "fast";\nif (strcmp(mode, "slow") == 0) puts(mode);',
            "#include <stdlib.h> @@ char buf[16];\nmemset(buf, 0, sizeof buf);\nn += strlen(buf);",
        ],
        [
            Unseen(
                "unistd-h-missing", "implicit declaration of function .usleep", "#include <string.h> @@ n = usleep(n);"
            ),
            Unseen(
                "strlcpy-not-in-glibc",
                "implicit declaration of function .strlcpy",
                '#include <string.h> @@ char name[8];\nn = strlcpy(name, "abc", sizeof name);',
            ),
        ],
    ),
    Family(
        "bool-without-header",
        "unknown type name .bool",
        "Before C23, bool, true and false need #include <stdbool.h>.",
        [
            "bool ready = n > 0;\nn += ready;",
            "struct job { int id; bool done; }; @@ struct job j = {1, 0};\nn += j.id;",
            "static bool is_even(int v) { return v % 2 == 0 ? true : false; } @@ n += is_even(n);",
        ],
        [
            Unseen("uint32-without-header", "unknown type name .uint32_t", "uint32_t ready = n > 0;\nn += ready;"),
            Unseen(
                "struct-keyword-left-out",
                "unknown type name .point",
                "struct point { int x; }; @@ point origin;\nn += origin.x;",
            ),
        ],
    ),
    Family(
        "gtk-headers-missing",
        "gtk/gtk.h: No such file",
        "Install libgtk-3-dev and compile with $(pkg-config --cflags --libs gtk+-3.0).",
        [
            "#include <gtk/gtk.h> @@ gtk_init(0, 0);",
            "#include <stdio.h>\n#include <gtk/gtk.h>\nstatic GtkWidget *window; @@ gtk_widget_show(window);",
            '#include <stdlib.h>\n#include "gtk/gtk.h" @@ gtk_main();',
        ],
        [
            Unseen("sdl-headers-missing", "SDL2/SDL.h: No such file", "#include <SDL2/SDL.h> @@ SDL_Init(0);"),
            Unseen(
                "generated-header-missing",
                "build_config.h: No such file",
                '#include "build_config.h" @@ n += BUILD_NUMBER;',
            ),
        ],
    ),
    Family(
        "needs-cxx20",
        "(starts_with|contains)",
        "That member was added in C++20 and the build used -std=c++17. Build with -std=c++20.",
        [
            '#include <string> @@ std::string path = "/api";\nn += path.starts_with("/");',
            "#include <string_view>\nstatic bool is_flag(std::string_view arg) { return "
            'arg.starts_with("--"); } @@ n += is_flag("-v");',
            "#include <set> @@ std::set<int> seen{1};\nif (seen.contains(n)) n++;",
        ],
        [
            Unseen(
                "string-has-no-split",
                "no member named .split",
                '#include <string> @@ std::string path = "/api";\nn += path.split("/").size();',
            )
        ],
        "c++",
    ),
    Family(
        "unique-ptr-copied",
        "use of deleted function .std::unique_ptr",
        "A unique_ptr cannot be copied. Hand it over with std::move, or take it by reference.",
        [
            "#include <memory> @@ auto first = std::make_unique<int>(n);\nauto second = first;\nn = *second;",
            "#include <memory>\nstruct Conn { int fd; };\nstatic int adopt(std::unique_ptr<Conn> c) { "
            "return c->fd; } @@ auto conn = std::make_unique<Conn>();\nn = adopt(conn);",
            "#include <memory>\nstruct Node { int v; };\nstruct Tree {\n    std::unique_ptr<Node> root;\n  "
            "  Tree(std::unique_ptr<Node> r) : root(r) {}\n}; @@ n++;",
        ],
        [
            Unseen(
                "mutex-copied",
                "use of deleted function .std::mutex",
                "#include <mutex>\nstatic std::mutex shared; @@ auto second = shared;\nsecond.lock();\n"
                "second.unlock();",
            ),
            Unseen(
                "pure-virtual-left",
                "abstract type",
                "struct Shape { virtual int area() = 0; };\nstruct Box : Shape {}; @@ Box box;\nn = box.area();",
                False,
            ),
        ],
        "c++",
    ),
    Family(
        "const-object-method",
        "discards qualifiers",
        "A method that changes nothing was called on a const object but was not declared const. Add "
        "const to the method.",
        [
            "struct Account { int cents; int balance() { return cents; } }; @@ const Account account{n};\n"
            "n = account.balance();",
            "class Grid { int w = 1; public: int width() { return w; } };\nstatic int measure(const Grid "
            "&g) { return g.width(); } @@ n = measure(Grid());",
            "struct Queue {\n    int count = 0;\n    int size() { return count; }\n    bool empty() const "
            "{ return size() == 0; }\n}; @@ n += Queue().empty();",
        ],
        [
            Unseen(
                "const-map-subscript",
                "discards qualifiers",
                "#include <map> @@ const std::map<int, int> balance{{3, 1}};\nn = balance[n];",
            )
        ],
        "c++",
    ),
    Family(
        "semicolon-after-struct",
        "expected .;",
        "The struct definition lacked its closing semicolon. Add ; after the brace.",
        [
            "struct Point { int x; int y; } @@ n++;",
            "struct Options {\n    bool verbose;\n}\n\nstruct Runner { Options options; }; @@ n += sizeof(Runner);",
            "struct Header { char tag[4]; long size; }\nstatic int depth = 0; @@ n += depth;",
        ],
        [Unseen("private-member", "is private", "class Point { int x = 0; }; @@ n = Point().x;", False)],
        "c++",
    ),
]
