"""Everyday errors of Java builds and programs. The labels are model-labelled."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "list-not-imported",
        "symbol: +(class|variable) List",
        "List was used without its import. Add import java.util.List;.",
        [
            "List<String> names = null;",
            "import java.util.ArrayList; @@ List<Integer> ids = new ArrayList<>();\nids.add(4);",
            'for (String zone : List.of("eu", "us")) {\n    System.out.println(zone);\n}',
        ],
        [
            Unseen("localdate-not-imported", "LocalDate", "import java.util.List; @@ List<LocalDate> days = null;"),
            Unseen(
                "getfirst-too-new",
                "method getFirst",
                'import java.util.List; @@ List<String> names = List.of("a");\nnames.getFirst();',
            ),
        ],
    ),
    Family(
        "jackson-not-on-classpath",
        "package com.fasterxml.jackson",
        "Jackson was not on the classpath. Add the com.fasterxml.jackson.core:jackson-databind dependency.",
        [
            "import com.fasterxml.jackson.databind.ObjectMapper; @@ new ObjectMapper();",
            "import com.fasterxml.jackson.databind.JsonNode; @@ JsonNode root = null;",
            "import com.fasterxml.jackson.databind.*; @@ ObjectWriter writer = new ObjectMapper().writer();",
        ],
        [
            Unseen("gson-not-on-classpath", "package com.google.gson", "import com.google.gson.Gson; @@ new Gson();"),
            Unseen(
                "jaxb-removed",
                "package javax.xml.bind",
                "import javax.xml.bind.JAXBContext; @@ JAXBContext.newInstance(String.class);",
            ),
        ],
    ),
    Family(
        "removed-while-iterating",
        "ConcurrentModificationException",
        "Elements were removed from the collection inside a for-each loop over it. Use removeIf, "
        "or remove through the Iterator.",
        [
            'import java.util.*; @@ List<String> jobs = new ArrayList<>(List.of("a", "b", "c"));\n'
            "for (String job : jobs) jobs.remove(job);",
            'import java.util.*; @@ Map<String, Integer> ages = new HashMap<>(Map.of("a", 1, "b", '
            "2));\nfor (String key : ages.keySet()) ages.remove(key);",
            "import java.util.*; @@ List<Long> ids = new ArrayList<>(List.of(1L, 2L, 3L, 4L));\nfor "
            "(Long id : ids) if (id < 2) ids.remove(id);",
        ],
        [
            Unseen(
                "empty-optional",
                "No value present",
                "import java.util.*; @@ new ArrayList<String>().stream().findFirst().get();",
                False,
            )
        ],
    ),
    Family(
        "immutable-list",
        "UnsupportedOperationException",
        "The list was immutable (List.of or Stream.toList). Copy it with new ArrayList<>(...) before changing it.",
        [
            'import java.util.List; @@ List<String> roles = List.of("user");\nroles.add("admin");',
            "import java.util.stream.Stream; @@ var scores = Stream.of(3, 1).toList();\nscores.sort(null);",
            "import java.util.List; @@ var ports = List.of(80, 443, 8080);\nports.removeIf(port -> port > 1024);",
        ],
        [
            Unseen(
                "buffer-without-array",
                "UnsupportedOperationException",
                "import java.nio.ByteBuffer; @@ ByteBuffer.allocateDirect(8).array();",
            )
        ],
    ),
    Family(
        "postgres-driver-missing",
        "No suitable driver found for jdbc:postgresql",
        "The PostgreSQL JDBC driver was not on the runtime classpath. Add org.postgresql:postgresql.",
        [
            'import java.sql.DriverManager; @@ DriverManager.getConnection("jdbc:postgresql://127.0.0.1:15432/app");',
            "import java.sql.*; @@ try (Connection db = "
            'DriverManager.getConnection("jdbc:postgresql://localhost:15432/orders", new '
            "java.util.Properties())) {\n    db.commit();\n}",
            "import java.sql.*;\nclass Pool {\n    static Connection open(String name) throws "
            "SQLException {\n        return "
            'DriverManager.getConnection("jdbc:postgresql://127.0.0.1:15432/" + name + '
            '"?ssl=false");\n    }\n} @@ Pool.open("metrics");',
        ],
        [
            Unseen(
                "sqlite-driver-missing",
                "No suitable driver found for jdbc:sqlite",
                'import java.sql.DriverManager; @@ DriverManager.getConnection("jdbc:sqlite:app.db");',
            )
        ],
    ),
    Family(
        "parse-untrimmed",
        "NumberFormatException",
        "The number had white space around it. Call trim() on the text before parsing it.",
        [
            'Integer.parseInt("7, 42".split(",")[1]);',
            'String timeout = "3000 ";\nLong.parseLong(timeout);',
            'Integer.valueOf("port: 8080".split(":")[1]);',
        ],
        [
            Unseen("decimal-parsed-as-int", "NumberFormatException", 'Integer.parseInt("7,42.5".split(",")[1]);'),
            Unseen(
                "header-row-parsed",
                "NumberFormatException",
                'for (String row : "id,name\\n1,ada".split("\\n")) Integer.parseInt(row.split(",")[0]);',
            ),
        ],
    ),
    Family(
        "release-too-new",
        "(release version 21 not supported|invalid (source|target) release: 21)",
        "The build targets Java 21 but JDK 17 was on the PATH. Point JAVA_HOME and PATH at a JDK 21.",
        [
            Case("", command="javac --release 21 -d out $(find src -name '*.java')"),
            Case(
                "",
                {"Makefile": "classes:\n\tjavac -source 21 -target 21 -d out $$(find src -name '*.java')\n"},
                "make classes",
            ),
            Case(
                "",
                {
                    "build.sh": "set -e\necho 'Compiling sources'\nfind src -name '*.java' > sources.txt\njavac -g "
                    "--release 21 -d target @sources.txt\n"
                },
                "bash build.sh",
            ),
        ],
        [
            Unseen(
                "release-too-old",
                "release version 5 not supported",
                Case("", command="javac --release 5 -d out $(find src -name '*.java')"),
            ),
            Unseen(
                "null-from-map",
                "NullPointerException",
                "import java.util.*; @@ Map<String, Integer> counts = new HashMap<>();\nint next = "
                'counts.get("eu") + 1;',
                False,
            ),
        ],
    ),
]
