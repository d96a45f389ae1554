"""Held-out Java cases."""

from benchmarks.error_cases.model import Family, Unseen, around

STREAMS = "import java.util.*;\nimport java.util.stream.*; @@ "

FAMILIES = [
    Family(
        "unreported-io",
        "unreported exception IOException",
        "Catch the IOException, or declare it with `throws`.",
        [
            'import java.nio.file.*; @@ class Loader {\n    String read() { return Files.readString(Path.of("a")); }\n'
            "}",
            "Runnable pause = () -> { System.in.read(); };",
            "import java.io.*; @@ class Sink {\n    void end(Writer out) {\n        out.flush();\n"
            "        out.close();\n    }\n}",
        ],
        [
            Unseen(
                "never-thrown-io",
                "is never thrown",
                "import java.io.IOException; @@ try { Math.abs(1); } catch (IOException e) {}",
            )
        ],
    ),
    Family(
        "to-map-duplicate",
        "Duplicate key",
        "Collectors.toMap met a key twice. Give it a merge function, or use groupingBy.",
        [
            STREAMS + 'Stream.of("ab", "cd").collect(Collectors.toMap(String::length, word -> word));',
            STREAMS + 'record User(String team, int id) {}\nList.of(new User("ops", 1), new User("ops", 2)).stream()\n'
            "    .collect(Collectors.toMap(User::team, User::id));",
            STREAMS + 'Arrays.stream("k=1,k=2".split(",")).map(pair -> pair.split("="))\n'
            "    .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));",
        ],
        [
            Unseen(
                "stream-reused",
                "already been operated upon",
                STREAMS + 'var words = Stream.of("ab");\nwords.count();\nwords.collect(Collectors.toList());',
            )
        ],
    ),
    Family(
        "timestamp-space",
        "could not be parsed at index 10",
        "The timestamp has a space where ISO 8601 has a T. Replace the space with T before parsing.",
        [
            'import java.time.LocalDateTime; @@ LocalDateTime.parse("2026-03-01 10:15:00");',
            'import java.time.Instant; @@ var seen = Instant.parse("2025-11-20 08:00:31Z");',
            'java.util.stream.Stream.of("2026-07-04 23:59").map(java.time.LocalDateTime::parse).toList();',
        ],
        [
            Unseen(
                "impossible-date",
                "Invalid date",
                'import java.time.LocalDateTime; @@ LocalDateTime.parse("2026-02-30T10:15:00");',
            )
        ],
    ),
    Family(
        "empty-optional",
        "No value present",
        "The Optional is empty. Handle that with orElse or ifPresent instead of unwrapping it.",
        [
            "import java.util.Optional; @@ Optional.empty().get();",
            STREAMS + 'String admin = Stream.of("guest").filter("admin"::equals).findFirst().get();',
            STREAMS + "int peak = IntStream.empty().max().getAsInt();",
        ],
        [
            Unseen("scanner-no-input", "No line found", "new java.util.Scanner(System.in).nextLine();"),
            Unseen("static-context", "from a static context", "int size = String.length();", alike=False),
        ],
    ),
    around(
        "missing-gson", Unseen("missing-slf4j", "org.slf4j does not", "import org.slf4j.Logger; @@ Logger log = null;")
    ),
    around(
        "jdbc-postgres",
        Unseen(
            "jdbc-h2", "jdbc:h2", 'import java.sql.DriverManager; @@ DriverManager.getConnection("jdbc:h2:mem:shop");'
        ),
    ),
]
