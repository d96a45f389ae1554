"""More C and C++ cases."""

from benchmarks.error_cases.model import Family, Unseen, around

FAMILIES = [
    Family(
        "dot-on-pointer",
        "did you mean to use .->",
        "The value is a pointer. Reach its members with -> instead of a dot.",
        [
            "struct node { int id; }; @@ struct node *head = 0;\nn = head.id;",
            "typedef struct { int len, cap; } buffer;\nint full(buffer *buf) { return buf.len == buf.cap; } @@ n++;",
            "#include <time.h> @@ time_t now = time(0);\nstruct tm *local = localtime(&now);\nn = local.tm_year;",
        ],
        [
            Unseen(
                "arrow-on-value",
                "invalid type argument of",
                "struct node { int id; }; @@ struct node head = {0};\nn = head->id;",
            )
        ],
    ),
    Family(
        "include-algorithm",
        "sort. is not a member of",
        "Add #include <algorithm>.",
        [
            "int ids[] = {2, 1};\nstd::sort(ids, ids + 2);",
            "#include <vector> @@ std::vector<double> times(4);\nstd::sort(times.begin(), times.end());",
            "#include <string>\nvoid tidy(std::string &word) { std::stable_sort(word.begin(), word.end()); } @@ n++;",
        ],
        [
            Unseen(
                "include-numeric",
                "accumulate. is not a member",
                "#include <vector> @@ std::vector<int> ids;\nn = std::accumulate(ids.begin(), ids.end(), 0);",
            )
        ],
        dialect="c++",
    ),
    Family(
        "defined-after-use",
        "conflicting types for",
        "The function is called above its definition. Declare its prototype before the first call.",
        [
            "void start(void) { report(1); }\nvoid report(int code) {} @@ start();",
            "int twice(void) { return 2 * mean(1, 3); }\n\ndouble mean(int a, int b) { return (a + b) / 2.0; } @@ "
            "n = twice();",
            'void show(void) { label(); }\nconst char *label(void) { return "a"; } @@ show();',
        ],
        [
            Unseen(
                "prototype-differs",
                "conflicting types for",
                "void report(int code);\nvoid report(long code) {} @@ report(n);",
            ),
            Unseen("missing-semicolon", "expected .*;", "n = n * 2\nn++;", alike=False),
        ],
    ),
    around("header-pcap", Unseen("header-rdkafka", "rdkafka.h: No such", "#include <librdkafka/rdkafka.h> @@ n++;")),
]
