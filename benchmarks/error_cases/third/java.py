"""More Java cases."""

from benchmarks.error_cases.model import Case, Family, Unseen


def program(name: str, package: str = "") -> str:
    head = f"package {package};\n\n" if package else ""
    return f"{head}public class {name} {{\n    public static void main(String[] args) {{}}\n}}\n"


FAMILIES = [
    Family(
        "missing-jackson",
        "package com.fasterxml.jackson.databind does not",
        "Jackson is not on the class path. Add the com.fasterxml.jackson.core:jackson-databind dependency.",
        [
            "import com.fasterxml.jackson.databind.ObjectMapper; @@ new ObjectMapper();",
            "import java.util.List;\nimport com.fasterxml.jackson.databind.JsonNode; @@ "
            "List<JsonNode> nodes = List.of();",
            "Object flag = com.fasterxml.jackson.databind.SerializationFeature.INDENT_OUTPUT;",
        ],
        [
            Unseen(
                "missing-jackson-jsr310",
                "datatype.jsr310 does not",
                "import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule; @@ new JavaTimeModule();",
            ),
            Unseen(
                "missing-commons-lang",
                "commons.lang3 does not",
                'import org.apache.commons.lang3.StringUtils; @@ StringUtils.isBlank("");',
            ),
        ],
    ),
    Family(
        "import-collectors",
        "symbol: +variable Collectors",
        "Add `import java.util.stream.Collectors;`.",
        [
            'import java.util.List; @@ List.of("a").stream().collect(Collectors.toList());',
            "import java.util.stream.Stream; @@ "
            'String header = Stream.of("id", "name").collect(Collectors.joining(","));',
            'import java.util.*; @@ var bySize = Set.of("ab", "c").stream()\n'
            "    .collect(Collectors.groupingBy(String::length));",
        ],
        [
            Unseen("import-arrays", "variable Arrays", "System.out.println(Arrays.toString(new int[2]));"),
            Unseen(
                "generic-array",
                "generic array creation",
                "import java.util.List; @@ var buckets = new List<String>[4];",
                alike=False,
            ),
        ],
    ),
    Family(
        "unboxed-missing-key",
        'Value\\(\\)" because the return value of "java.util.\\w*Map.get',
        "Map.get returns null for a missing key, and the null is unboxed. Use getOrDefault, or merge for a counter.",
        [
            "import java.util.*; @@ Map<String, Integer> counts = new HashMap<>();\n"
            'counts.put("a", counts.get("a") + 1);',
            "import java.util.TreeMap; @@ var balances = new TreeMap<Integer, Long>();\nlong owed = balances.get(7);",
            'import java.util.Map; @@ Map<String, Boolean> flags = Map.of("beta", true);\n'
            'if (flags.get("dark")) System.out.println("on");',
        ],
        [
            Unseen(
                "field-never-set",
                'because "this.lines" is null',
                'import java.util.List; @@ class Cart {\n    List<String> lines;\n    void add() { lines.add("a"); }\n'
                "}\n"
                "new Cart().add();",
            ),
        ],
    ),
    Family(
        "jar-without-main-class",
        "no main manifest attribute",
        "The jar's manifest has no Main-Class. Set it when building the jar, as with `jar --main-class`.",
        [
            Case("", {"App.java": program("App")}, "javac App.java && jar cf app.jar App.class && java -jar app.jar"),
            Case(
                "",
                {
                    "cli/Tool.java": program("Tool", "cli"),
                    "Makefile": "run:\n\tjavac -d classes cli/Tool.java\n\tjar cf tool-1.2.jar -C classes .\n"
                    "\tjava -jar tool-1.2.jar --help\n",
                },
                "make run",
            ),
            Case(
                "",
                {"shop/Server.java": program("Server", "shop")},
                "javac -d target/classes shop/Server.java && jar cvf target/shop-0.1-SNAPSHOT.jar -C target/classes . "
                "&& java -Xmx64m -jar target/shop-0.1-SNAPSHOT.jar",
            ),
        ],
        [
            Unseen(
                "main-not-static",
                "Main method is not static",
                Case(
                    "",
                    {"App.java": program("App").replace("static ", "")},
                    "javac App.java && jar cfe app.jar App App.class && java -jar app.jar",
                ),
            ),
            Unseen("jar-not-built", "Unable to access jarfile", Case("", command="java -jar target/app.jar")),
        ],
    ),
    Family(
        "endless-decimal",
        "Non-terminating decimal expansion",
        "The quotient has no exact decimal form. Give BigDecimal.divide a scale and a RoundingMode.",
        [
            'import java.math.BigDecimal; @@ new BigDecimal("100").divide(new BigDecimal("3"));',
            "import java.math.*; @@ record Loan(BigDecimal rate) {\n"
            "    BigDecimal monthly() { return rate.divide(BigDecimal.valueOf(12)); }\n}\n"
            "new Loan(BigDecimal.TEN).monthly();",
            "import java.math.BigDecimal;\nimport java.util.stream.Stream; @@ "
            "Stream.of(2, 7).map(BigDecimal::new).map(BigDecimal.ONE::divide).toList();",
        ],
        [
            Unseen("exact-overflow", "integer overflow", "int millis = Math.toIntExact(System.currentTimeMillis());"),
            Unseen("unknown-enum-constant", "No enum constant", 'java.time.DayOfWeek.valueOf("monday");', alike=False),
        ],
    ),
    Family(
        "percent-d-for-double",
        "d != java.lang.Double",
        "%d is given a double. Format it with %f, such as %.2f.",
        [
            'double price = 4.5;\nString.format("total: %d", price);',
            "long started = System.nanoTime();\n"
            'System.out.printf("%s took %d ms%n", "sync", (System.nanoTime() - started) / 1e6);',
            "import java.util.List; @@ "
            'List.of(0.25).forEach(share -> System.out.println("%3d%%".formatted(share * 100)));',
        ],
        [
            Unseen(
                "percent-d-for-string",
                "d != java.lang.String",
                'String owner = "ana";\nString.format("owner: %d", owner);',
            ),
            Unseen(
                "resource-bundle-missing",
                "MissingResourceException",
                'java.util.ResourceBundle.getBundle("messages");',
                alike=False,
            ),
        ],
    ),
    Family(
        "needs-jdk-21",
        "(release version 21 not supported|invalid (target|source) release: 21)",
        "The build targets Java 21, but the JDK is older. Install JDK 21 and point JAVA_HOME at it, or lower the "
        "release.",
        [
            Case("", {"App.java": program("App")}, "javac --release 21 App.java"),
            Case(
                "",
                {
                    "api/Gateway.java": program("Gateway", "api"),
                    "Makefile": "classes:\n\tjavac --release 21 -Xlint:all -d build api/Gateway.java\n",
                },
                "make classes",
            ),
            Case(
                "",
                {"batch/Nightly.java": program("Nightly", "batch")},
                "javac -source 21 -target 21 -d out batch/Nightly.java",
            ),
        ],
        [
            Unseen(
                "release-too-old",
                "release version 6 not supported",
                Case("", {"App.java": program("App")}, "javac --release 6 App.java"),
            )
        ],
    ),
]
