"""Held-out errors from javac and java."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "list-not-imported",
        r"symbol: +class List",
        "Add import java.util.List;",
        [
            "List<String> names = new java.util.ArrayList<>();",
            "class Basket {\n    List<Integer> items;\n} @@ new Basket();",
            "import java.util.ArrayList;\n\ninterface Finder {\n    List<Long> findAll();\n} @@ Finder "
            "finder = () -> new ArrayList<>();",
        ],
        [
            Unseen("path-not-imported", "class Path", 'Path names = java.nio.file.Paths.get("names");'),
        ],
    ),
    Family(
        "immutable-list-changed",
        "ImmutableCollections",
        "List.of and Stream.toList return unmodifiable lists. Copy into new ArrayList<>(...) before changing it.",
        [
            'import java.util.List; @@ List<String> roles = List.of("user");\nroles.add("admin");',
            "import java.util.stream.Stream; @@ var scores = Stream.of(3, 1).toList();\nscores.sort(null);",
            'import java.util.*;\n\nclass Defaults {\n    static final List<String> HOSTS = List.of("a", '
            '"b", "c");\n} @@ Defaults.HOSTS.remove("a");',
        ],
        [
            Unseen(
                "instant-without-zone",
                "UnsupportedTemporalTypeException",
                'import java.time.*; @@ java.time.format.DateTimeFormatter.ofPattern("yyyy").format(Instant.now());',
                False,
            ),
            Unseen(
                "null-in-list-of",
                "ImmutableCollections",
                'import java.util.List; @@ List<String> roles = List.of("user", System.getProperty("role"));',
            ),
        ],
    ),
    Family(
        "removed-while-iterating",
        "ConcurrentModificationException",
        "Elements were removed from a collection inside a for-each over it. Use removeIf or Iterator.remove().",
        [
            "import java.util.*; @@ var ids = new ArrayList<>(List.of(1, 2, 3, 4));\nfor (Integer id : "
            "ids) if (id == 1) ids.remove(id);",
            'import java.util.*; @@ var open = new ArrayList<>(List.of("", "b", "c"));\nfor (String s : '
            "open) {\n    if (s.isEmpty()) open.remove(s);\n}",
            'import java.util.*; @@ var ttl = new HashMap<>(Map.of("a", 0, "b", 0));\nfor (String key : '
            "ttl.keySet()) ttl.remove(key);",
        ],
        [
            Unseen(
                "iterator-exhausted",
                "NoSuchElementException",
                "import java.util.*; @@ var ids = new ArrayList<Integer>();\nids.iterator().next();",
            )
        ],
    ),
    Family(
        "postgres-driver-missing",
        "No suitable driver found for jdbc:postgresql",
        "The PostgreSQL JDBC driver was not on the classpath. Add org.postgresql:postgresql as a runtime dependency.",
        [
            'import java.sql.*; @@ DriverManager.getConnection("jdbc:postgresql://127.0.0.1:15432/app");',
            "import java.sql.*;\n\nclass Pool {\n    Connection open() throws SQLException {\n        "
            'return DriverManager.getConnection("jdbc:postgresql://localhost:15432/warehouse?ssl=false", '
            "new java.util.Properties());\n    }\n} @@ new Pool().open();",
            "try (var db = "
            'java.sql.DriverManager.getConnection("jdbc:postgresql://localhost:15432/crm_test")) {\n    '
            "db.commit();\n}",
        ],
        [
            Unseen(
                "mysql-driver-missing",
                "jdbc:mysql",
                'import java.sql.*; @@ DriverManager.getConnection("jdbc:mysql://127.0.0.1:15432/app");',
            )
        ],
    ),
    Family(
        "jaxb-removed",
        "package javax.xml.bind",
        "JAXB left the JDK in Java 11. Add javax.xml.bind:jaxb-api and a JAXB runtime as dependencies.",
        [
            "import javax.xml.bind.JAXBContext; @@ JAXBContext.newInstance(String.class);",
            "String hex = javax.xml.bind.DatatypeConverter.printHexBinary(new byte[2]);",
            "import javax.xml.bind.annotation.XmlRootElement;\n\n@XmlRootElement\nclass Envelope {} @@ new Envelope();",
        ],
        [
            Unseen(
                "servlet-api-missing",
                "package javax.servlet",
                "import javax.servlet.ServletContext; @@ ServletContext.class.getName();",
            ),
            Unseen(
                "public-class-in-wrong-file",
                "should be declared in a file",
                "public class Envelope {} @@ new Envelope();",
                False,
            ),
        ],
    ),
    Family(
        "lambda-captures-changed-local",
        "must be final or effectively final",
        "The lambda captured a local variable that is reassigned. Copy it to a final local first, or "
        "hold it in an AtomicInteger.",
        [
            "int total = 0;\njava.util.List.of(1, 2).forEach(v -> total += v);",
            "for (int i = 0; i < 3; i++) {\n    new Thread(() -> System.out.println(i)).start();\n}",
            "import java.util.stream.IntStream; @@ int limit = 5;\nlimit *= 2;\nIntStream.range(0, "
            "20).filter(v -> v < limit).count();",
        ],
        [Unseen("final-reassigned", "cannot assign a value to final", "final int total = 0;\ntotal += 2;")],
    ),
    Family(
        "release-too-new",
        "(release version 21 not supported|invalid (source|target) release: 21)",
        "The build asks for Java 21 but the JDK is 17. Point JAVA_HOME and PATH at a JDK 21, or lower "
        "the release to 17.",
        [
            Case("", command="javac --release 21 -d out $(find src -name '*.java')"),
            Case(
                "",
                {"Makefile": "classes:\n\tjavac --release 21 -Xlint:all -d build $$(find src -name '*.java')\n"},
                "make classes",
            ),
            Case(
                "",
                {
                    "build.sh": "set -e\necho 'compiling sources'\njavac -source 21 -target 21 -d target "
                    "$(find src -name "
                    "'*.java')\n"
                },
                "sh build.sh",
            ),
        ],
        [
            Unseen(
                "main-class-without-package",
                "Could not find or load main class",
                Case("", command="javac -d out $(find src -name '*.java') && java -cp out Main"),
                False,
            ),
        ],
    ),
]
