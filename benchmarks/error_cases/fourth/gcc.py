"""More C and C++ cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around


def split_template(name: str, declared: str, defined: str, call: str, command: str) -> Case:
    """A template that is declared in a header and defined in a source file of its own."""
    include = f'#include "{name}.h"\n'
    files = {
        f"{name}.h": f"#pragma once\n{declared}\n",
        f"{name}.cpp": f"{include}{defined}\n",
        "app.cpp": f"{include}int main() {{ {call} }}\n",
    }
    return Case("", files, command)


def linked(library: str, folder: str, program: str, then: str) -> Case:
    """A program that is linked with a shared library of its own project."""
    files = {
        f"{folder}/{library}.c": f"int {library}_init(void) {{ return 0; }}\n",
        f"{program}.c": f"int {library}_init(void);\nint main(void) {{ return {library}_init(); }}\n",
        "Makefile": f"{program}:\n\tgcc -shared -fPIC {folder}/{library}.c -o {folder}/lib{library}.so\n"
        f"\tgcc {program}.c -L{folder} -l{library} -o {program}\n\ncheck: {program}\n\t./{program}\n",
    }
    return Case("", files, then)


FAMILIES = [
    Family(
        "header-nlohmann-json",
        "nlohmann/json.hpp: No such file",
        "Install nlohmann-json3-dev, which has nlohmann/json.hpp.",
        [
            "#include <nlohmann/json.hpp> @@ nlohmann::json doc;",
            '#include <string>\n#include "nlohmann/json.hpp"\nusing json = nlohmann::json; @@ '
            "n = json::array().size();",
            Case(
                "",
                {
                    "include/config.hpp": "#pragma once\n#include <nlohmann/json.hpp>\n",
                    "src/serve.cpp": '#include "config.hpp"\nint main() {}\n',
                },
                "g++ -Iinclude -c src/serve.cpp",
            ),
        ],
        [
            Unseen("header-jsoncpp", "json/json.h: No such", "#include <json/json.h> @@ Json::Value doc;"),
            Unseen("header-eigen", "Eigen/Dense: No such", "#include <Eigen/Dense> @@ Eigen::Matrix3d turn;"),
        ],
        dialect="c++",
    ),
    Family(
        "include-errno",
        "errno. undeclared",
        "Include <errno.h>, which declares errno.",
        [
            "n = errno;",
            '#include <stdio.h>\n#include <string.h> @@ if (!fopen("a.txt", "r")) puts(strerror(errno));',
            "#include <stdlib.h>\nlong number(const char *text) {\n    errno = 0;\n    return strtol(text, 0, 10);\n"
            "} @@ n++;",
        ],
        [
            Unseen("include-limits", "INT_MAX. undeclared", "n = INT_MAX;"),
            Unseen(
                "loop-variable-out-of-scope", "row. undeclared", "for (int row = 0; row < 3; row++) n++;\nn += row;"
            ),
        ],
    ),
    Family(
        "include-sstream",
        "stringstream.* incomplete type|incomplete type .*stringstream",
        "The string streams are only forward-declared. Add #include <sstream>.",
        [
            "#include <iostream> @@ std::stringstream text;\ntext << n;",
            "#include <iostream>\n#include <string>\nint first(const std::string &line) {\n"
            '    std::istringstream cells(line);\n    return cells.get();\n} @@ n = first("4");',
            "#include <ostream>\nstruct Report {\n    std::ostringstream body;\n}; @@ n++;",
        ],
        [
            Unseen(
                "include-fstream", "ifstream.* incomplete type", '#include <iostream> @@ std::ifstream text("a.txt");'
            )
        ],
        dialect="c++",
    ),
    Family(
        "struct-keyword",
        "use .struct. keyword",
        "In C a struct tag is not a type name. Write `struct` before it, or add a typedef.",
        [
            "struct point { int x; }; @@ point origin;",
            "#include <sys/time.h> @@ timeval started;",
            "struct job { int id; }; @@ for (int at = 0; at < n; at++) {\n    job *next = 0;\n}",
        ],
        [Unseen("include-pthread", "unknown type name .pthread_t", "pthread_t worker;")],
    ),
    Family(
        "std-prefix",
        "not declared in this scope(.|\\n)*std::",
        "The name is in namespace std. Qualify it with std::.",
        [
            "#include <iostream> @@ cout << n;",
            '#include <string> @@ string title = "draft";',
            "#include <iostream>\nvoid warn(int code) { cerr << code << endl; } @@ warn(n);",
        ],
        [
            Unseen(
                "method-without-class",
                "count. was not declared",
                "struct Cart { int count; int size(); };\nint size() { return count; } @@ n = size();",
            )
        ],
        dialect="c++",
    ),
    Family(
        "template-in-source-file",
        "undefined reference to `.*<",
        "The template is defined in a source file, so it is never instantiated. Move its definition into the header.",
        [
            split_template(
                "stack",
                "template <class T> struct Stack { void push(T); };",
                "template <class T> void Stack<T>::push(T) {}",
                "Stack<int>().push(1);",
                "g++ -g app.cpp stack.cpp -o app",
            ),
            split_template(
                "clamp",
                "template <class T> T limit(T value, T top);",
                "template <class T> T limit(T value, T top) { return value < top ? value : top; }",
                "return limit(2.0, 1.0);",
                "make CXXFLAGS=-g app.o clamp.o && g++ app.o clamp.o",
            ),
            split_template(
                "grid",
                "template <int N> struct Grid { Grid(); int cells() const; };",
                "template <int N> Grid<N>::Grid() {}\ntemplate <int N> int Grid<N>::cells() const { return N; }",
                "Grid<9> board; return board.cells();",
                "g++ -g -c grid.cpp app.cpp && g++ grid.o app.o -o sudoku",
            ),
        ],
        [
            Unseen(
                "link-sqlite",
                "reference to `sqlite3_initialize'",
                'extern "C" int sqlite3_initialize(); @@ n = sqlite3_initialize();',
            )
        ],
        dialect="c++",
    ),
    Family(
        "own-library-not-loaded",
        "error while loading shared libraries",
        "The loader does not search the folder of the project's own shared library. Link with -Wl,-rpath for that "
        "folder, or add it to LD_LIBRARY_PATH.",
        [
            linked("codec", "lib", "player", "make && ./player"),
            linked("geometry", "build/shared", "test_shapes", "make check"),
            linked("store", "vendor/store", "kvtool", "make kvtool && echo 'running smoke test' && ./kvtool --help"),
        ],
        [
            Unseen(
                "stale-shared-library",
                "symbol lookup error",
                linked(
                    "codec",
                    "lib",
                    "player",
                    "make && gcc -shared -x c /dev/null -o lib/libcodec.so && LD_LIBRARY_PATH=lib ./player",
                ),
            )
        ],
    ),
    around(
        "const-method",
        Unseen(
            "subscript-on-const-map",
            "discards qualifiers",
            Case(
                "",
                {"rates.cpp": "#include <map>\nint rate(const std::map<int, int> &rates) { return rates[1]; }\n"},
                "g++ -Wall -c rates.cpp",
            ),
        ),
    ),
    around(
        "include-stdio",
        Unseen(
            "global-not-constant",
            "initializer element is not constant",
            "int pick(void);\nint level = pick(); @@ n = level;",
            alike=False,
        ),
    ),
]
