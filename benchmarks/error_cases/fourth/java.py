"""More Java cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around


def packaged(package: str, name: str, command: str) -> Case:
    source = f"package {package};\n\npublic class {name} {{\n    public static void main(String[] args) {{}}\n}}\n"
    return Case("", {f"{package.replace('.', '/')}/{name}.java": source}, command)


TIME = "import java.time.*;\nimport java.time.format.DateTimeFormatter; @@ "

FAMILIES = [
    Family(
        "missing-lombok",
        "package lombok does not",
        "Lombok is not on the class path. Add org.projectlombok:lombok as a dependency and annotation processor.",
        [
            "import lombok.Data;\n\n@Data\nclass Customer {} @@ new Customer();",
            "import lombok.Builder;\nimport lombok.Getter;\n\n@Getter\n@Builder\nclass Parcel { int grams; } @@ "
            "new Parcel();",
            "@lombok.Value\nclass Money {} @@ new Money();",
        ],
        [
            Unseen(
                "missing-spring",
                "springframework.stereotype does not",
                "import org.springframework.stereotype.Service;\n\n@Service\nclass Billing {} @@ new Billing();",
            ),
            Unseen(
                "missing-mockito",
                "org.mockito does not",
                "import org.mockito.Mockito; @@ Mockito.mock(Runnable.class);",
            ),
        ],
    ),
    Family(
        "import-arraylist",
        "symbol: +class ArrayList",
        "Add `import java.util.ArrayList;`.",
        [
            "var names = new ArrayList<String>();",
            "import java.util.List; @@ List<Integer> sizes = new ArrayList<>(List.of(1));",
            "class Basket {\n    private ArrayList<Long> items;\n} @@ new Basket();",
        ],
        [
            Unseen("import-hashmap", "class HashMap", "var names = new HashMap<String, String>();"),
            Unseen("import-arraydeque", "class ArrayDeque", "var names = new ArrayDeque<String>();"),
        ],
    ),
    Family(
        "unreported-interrupted",
        "unreported exception InterruptedException",
        "Catch the InterruptedException and restore the interrupt flag, or declare it with `throws`.",
        [
            "class Retry {\n    void pause() { Thread.sleep(100); }\n} @@ new Retry().pause();",
            "import java.util.concurrent.*; @@ var jobs = new LinkedBlockingQueue<String>();\n"
            "Runnable worker = () -> System.out.println(jobs.take());",
            "class Pool {\n    static void drain(Thread[] all) {\n        for (Thread one : all) one.join();\n    }\n"
            "} @@ Pool.drain(new Thread[0]);",
        ],
        [
            Unseen(
                "unreported-no-such-algorithm",
                "exception NoSuchAlgorithmException",
                "import java.security.MessageDigest;\n\nclass Digest {\n"
                '    void start() { MessageDigest.getInstance("SHA-256"); }\n} @@ new Digest().start();',
            )
        ],
    ),
    Family(
        "class-run-without-package",
        "wrong name",
        "The class is in a package. Run it by its full name, with the root of the package tree on the class path.",
        [
            packaged("com.shop", "Main", "cd com/shop && javac Main.java && java Main"),
            packaged(
                "tools.csv", "Convert", "javac -d out tools/csv/Convert.java && java -cp out/tools/csv Convert rows.csv"
            ),
            packaged(
                "org.acme.api",
                "Server",
                "javac -d target/classes org/acme/api/Server.java && cd target/classes/org/acme/api && java -Xmx64m "
                "Server",
            ),
        ],
        [
            Unseen(
                "class-not-compiled",
                "ClassNotFoundException: com.shop.Main",
                packaged("com.shop", "Main", "java -cp . com.shop.Main"),
            )
        ],
    ),
    Family(
        "not-comparable",
        "cannot be cast to class java.lang.Comparable",
        "The elements have no natural order. Pass a Comparator, or make their class implement Comparable.",
        [
            'import java.util.TreeSet; @@ record Tag(String name) {}\nnew TreeSet<Tag>().add(new Tag("a"));',
            "import java.util.PriorityQueue;\n\nclass Task {} @@ var due = new PriorityQueue<Task>();\n"
            "due.add(new Task());\ndue.add(new Task());",
            "import java.util.stream.Stream; @@ record Score(int points) {}\n"
            "Stream.of(new Score(2), new Score(1)).sorted().toList();",
        ],
        [
            Unseen(
                "to-array-cast",
                "Object; cannot be cast",
                'import java.util.*; @@ String[] tags = (String[]) new ArrayList<>(List.of("a")).toArray();',
            )
        ],
    ),
    Family(
        "primitive-type-argument",
        "required: reference",
        "A type argument cannot be primitive. Use the wrapper class, such as Integer for int.",
        [
            "import java.util.List; @@ List<int> ids = null;",
            "import java.util.Map;\n\nclass Prices {\n    Map<String, double> bySku;\n} @@ new Prices();",
            "import java.util.Optional;\n\ninterface Flags {\n    Optional<boolean> find(String name);\n} @@ "
            "Flags flags = null;",
        ],
        [
            Unseen("assign-to-call", "required: variable", "String name = \"ana\";\nname.charAt(0) = 'A';"),
            Unseen("unreachable-statement", "unreachable statement", "while (true) {}\nSystem.gc();", alike=False),
        ],
    ),
    Family(
        "instant-without-zone",
        "Unsupported field(.|\\n)*Instant.getLong",
        "An Instant has no calendar fields. Give the formatter a zone with withZone(ZoneOffset.UTC).",
        [
            TIME + 'DateTimeFormatter.ofPattern("yyyy-MM-dd").format(Instant.now());',
            TIME + 'var stamp = DateTimeFormatter.ofPattern("HH:mm:ss");\n'
            "System.out.println(stamp.format(Instant.ofEpochMilli(0)));",
            TIME + "java.util.stream.Stream.of(Instant.EPOCH).map(DateTimeFormatter.ISO_LOCAL_DATE::format).toList();",
        ],
        [
            Unseen(
                "date-with-time-pattern",
                "Unsupported field: HourOfDay",
                TIME + 'DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm").format(LocalDate.now());',
            )
        ],
    ),
    around(
        "concurrent-modification",
        Unseen("wait-without-lock", "IllegalMonitorStateException", "new Object().wait(10);", alike=False),
        Unseen(
            "not-serializable",
            "NotSerializableException",
            "import java.io.*;\n\nclass Session {} @@ "
            "new ObjectOutputStream(new ByteArrayOutputStream()).writeObject(new Session());",
            alike=False,
        ),
    ),
]
