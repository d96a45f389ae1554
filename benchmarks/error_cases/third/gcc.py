"""More C and C++ cases."""

from benchmarks.error_cases.gcc import MAIN
from benchmarks.error_cases.model import Case, Family, Unseen, around


def twice(header: str, text: str, source: str, command: str) -> Case:
    """A source file that includes a header both directly and through another one."""
    include = f'#include "{header}"\n'
    return Case(
        "", {header: text, f"all_{header}": include, source: f'{include}#include "all_{header}"\n{MAIN}'}, command
    )


FAMILIES = [
    Family(
        "header-sdl2",
        "SDL2/SDL.h: No such file",
        "Install libsdl2-dev, which has SDL2/SDL.h, and link with -lSDL2.",
        [
            "#include <SDL2/SDL.h> @@ n = SDL_Init(0);",
            '#include <stdio.h>\n#include "SDL2/SDL.h" @@ puts(SDL_GetError());',
            Case(
                "",
                {
                    "src/window.h": "#pragma once\n#include <SDL2/SDL.h>\n",
                    "src/game.cpp": f'#include "window.h"\n{MAIN}',
                },
                "g++ -Wall -c src/game.cpp",
            ),
        ],
        [
            Unseen("header-sdl2-ttf", "SDL_ttf.h: No such", "#include <SDL2/SDL_ttf.h> @@ n = TTF_Init();"),
            Unseen("header-glfw", "glfw3.h: No such", "#include <GLFW/glfw3.h> @@ n = glfwInit();"),
        ],
    ),
    Family(
        "cxx-linked-by-gcc",
        "undefined reference to `std::",
        "C++ objects are linked by the C driver, which leaves out libstdc++. Link with g++, or add -lstdc++.",
        [
            Case(
                "",
                {"hello.cpp": '#include <iostream>\nint main() { std::cout << "hi"; }\n'},
                "gcc -g hello.cpp -o hello",
            ),
            Case(
                "",
                {
                    "report.cpp": "#include <iostream>\nint main(int n, char **) { std::cerr << n << std::endl; }\n",
                    "Makefile": "CXXFLAGS = -g\nreport: report.o\n",
                },
                "make",
            ),
            Case(
                "",
                {
                    "src/words.cc": "#include <string>\nint main(int, char **v) { std::string s; s += v[0]; return "
                    "s.size(); }\n"
                },
                "g++ -g -c src/words.cc && gcc words.o -o words",
            ),
        ],
        [
            Unseen(
                "no-main",
                "undefined reference to `main'",
                Case("", {"util.cpp": "int twice(int n) { return 2 * n; }\n"}, "g++ -g util.cpp -o util"),
            ),
            Unseen(
                "no-extern-c",
                "undefined reference to `checksum\\(int\\)'",
                Case(
                    "",
                    {
                        "sum.c": "int checksum(int n) { return n; }\n",
                        "app.cpp": "int checksum(int);\nint main() { return checksum(1); }\n",
                    },
                    "gcc -c sum.c && g++ -g -c app.cpp && g++ app.o sum.o -o app",
                ),
            ),
        ],
    ),
    Family(
        "include-stdio",
        "implicit declaration of function .printf",
        "Include <stdio.h>, which declares printf.",
        [
            'printf("%d", n);',
            '#include <stdlib.h>\nvoid usage(const char *name) { printf("usage: %s FILE", name); exit(2); } @@ '
            'usage("a");',
            '#include <string.h> @@ for (int row = 0; row < n; row++) {\n    printf("row %d", row);\n}\nputs("done");',
        ],
        [
            Unseen("include-ctype", "function .isdigit", "n = isdigit(n);"),
            Unseen(
                "assign-to-array",
                "assignment to expression with array type",
                'char name[8];\nname = "guest";',
                alike=False,
            ),
        ],
    ),
    Family(
        "shared-without-pic",
        "recompile with -fPIC",
        "The objects of a shared library are not position independent. Compile them with -fPIC.",
        [
            Case(
                "",
                {"count.c": "int hits;\nint bump(void) { return ++hits; }\n"},
                "gcc -c count.c && gcc -shared count.o -o libcount.so",
            ),
            Case(
                "",
                {
                    "plugin.cpp": "long calls;\nlong enter() { return calls++; }\n",
                    "Makefile": "plugin.so: plugin.o\n\t$(CXX) -shared -o $@ $^\n",
                },
                "make",
            ),
            Case(
                "",
                {
                    "core.c": "int level;\nint get_level(void) { return level; }\n",
                    "bind.c": "int get_level(void);\nint wrap(void) { return get_level(); }\n",
                    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(bind C)\n"
                    "add_library(core STATIC core.c)\n"
                    "add_library(bind SHARED bind.c)\ntarget_link_libraries(bind core)\n",
                },
                "cmake -B build >/dev/null && cmake --build build",
            ),
        ],
    ),
    Family(
        "temporary-to-reference",
        "cannot bind non-const lvalue reference",
        "A temporary is passed to a non-const reference. Make the parameter a const reference.",
        [
            '#include <string>\nint length(std::string &text) { return text.size(); } @@ n = length("abc");',
            "struct Vec { int x; };\nint dot(Vec &a, Vec &b) { return a.x * b.x; } @@ Vec up{1};\nn = dot(up, Vec{2});",
            "class Meter {\n    int sum = 0;\npublic:\n    void add(int &sample) { sum += sample; }\n}; @@ "
            "Meter meter;\n"
            "meter.add(n + 1);",
        ],
        [
            Unseen(
                "missing-typename",
                "need .typename",
                "template <class T> void walk(T &all) { T::iterator at = all.begin(); } @@ n++;",
                alike=False,
            ),
        ],
        dialect="c++",
    ),
    Family(
        "string-for-c-string",
        "cannot convert .*string.* to .const char\\*",
        "A std::string is passed to a C function. Pass its .c_str().",
        [
            '#include <cstdio>\n#include <string> @@ std::string path = "a.txt";\nFILE *in = fopen(path, "r");\n'
            "fclose(in);",
            "#include <cstdlib>\n#include <string>\nint port(const std::string &text) { return atoi(text); } @@ "
            'n = port("80");',
            '#include <string>\nextern "C" void log_line(const char *); @@ log_line("step " + std::to_string(n));',
        ],
        dialect="c++",
    ),
    Family(
        "no-include-guard",
        "redefinition of .(struct|class)",
        "The header is included twice and has no guard. Start it with #pragma once.",
        [
            twice("point.h", "struct point { int x, y; };\n", "draw.c", "gcc -Wall draw.c -o draw"),
            twice("account.hpp", "class Account {\n    long balance;\n};\n", "bank.cpp", "g++ -std=c++17 -c bank.cpp"),
            twice(
                "queue.h", "#include <stddef.h>\n\nstruct queue {\n    size_t head;\n};\n", "worker.c", "make worker"
            ),
        ],
        [
            Unseen("macro-as-variable", "before numeric constant", "#define LIMIT 8 @@ int LIMIT = n;", alike=False),
            Unseen("pasted-curly-quotes", "stray", "const char *name = “guest”;", alike=False),
        ],
    ),
    around(
        "link-hiredis",
        Unseen("link-rabbitmq", "cannot find -lrabbitmq", Case("", {"send.c": MAIN}, "gcc send.c -lrabbitmq -o send")),
    ),
]
