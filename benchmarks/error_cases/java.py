"""Java, compiled by javac and run by java, directly or by make."""

from benchmarks.error_cases.model import Family, Files, Project, Tool, Unseen, camel, pascal


def layout(p: Project) -> tuple[Files, str]:
    package, name, main = f"com.{p.name}.{p.folder.replace('/', '.')}", pascal(p.module), pascal(p.caller)
    folder, function = f"{p.rng.choice(['src', 'src/main/java'])}/{package.replace('.', '/')}", camel(p.function)
    way = p.way("direct", "make", "wrapped")
    call = f"new {name}().{function}();"
    if way == "wrapped":
        call = f'try {{ {call} }} catch (Exception e) {{ throw new RuntimeException("{p.module} job failed", e); }}'
    files = {
        f"{folder}/{name}.java": f"package {package};\n\n{p.top}\n\nclass {name} {{\n"
        f"{p.filler('    static final int LIMIT_# = #;')}    void {function}() throws Exception {{\n"
        f'        System.out.println("{p.chatter()}");\n{p.indented(8)}\n    }}\n}}\n',
        f"{folder}/{main}.java": f"package {package};\n\npublic class {main} {{\n"
        f"    public static void main(String[] args) throws Exception {{\n        {call}\n    }}\n}}\n",
    }
    build, run = f"javac -d out {folder}/*.java", f"java -cp out {package}.{main}"
    if way == "make":
        return files | {"Makefile": f"run:\n\t{build}\n\t{run}\n"}, "make run"
    return files, f"{build} && {run}"


FAMILIES = [
    Family(
        "import-list",
        "symbol: +class List",
        "Add `import java.util.List;`.",
        [
            "List<String> names = null;",
            "import java.util.ArrayList; @@ List<Integer> ids = new ArrayList<>();",
            "import java.util.Map; @@ Map<String, List<Long>> groups = Map.of();",
        ],
        [
            Unseen("import-instant", "class Instant", "Instant started = null;"),
            Unseen("misspelt-method", "method lenght", 'int size = "abc".lenght();'),
        ],
    ),
    Family(
        "missing-gson",
        "package com.google.gson does not",
        "Gson is not on the class path. Add the com.google.code.gson:gson dependency.",
        [
            "import com.google.gson.Gson; @@ new Gson();",
            "import com.google.gson.JsonObject;\nimport com.google.gson.JsonParser; @@ JsonObject root = null;",
            "Object mapper = new com.google.gson.GsonBuilder().create();",
        ],
        [
            Unseen(
                "missing-guava",
                "com.google.common.collect does not",
                "import com.google.common.collect.ImmutableList; @@ ImmutableList.of();",
            )
        ],
    ),
    Family(
        "concurrent-modification",
        "ConcurrentModificationException",
        "The collection is changed inside a for-each loop over it. Use removeIf, or the iterator's own remove.",
        [
            'import java.util.*; @@ var ids = new ArrayList<>(List.of("a", "b", "c"));\n'
            "for (String id : ids) ids.remove(id);",
            "import java.util.*; @@ var due = new ArrayList<>(List.of(1L, 2L, 3L, 4L));\nfor (Long job : due) {\n"
            "    if (job == 2) due.remove(job);\n}",
            "import java.util.*; @@ var stock = new HashMap<>(Map.of(1, 0, 2, 0));\n"
            "for (Integer sku : stock.keySet()) stock.remove(sku);",
        ],
        [
            Unseen(
                "index-out-of-bounds",
                "Index 3 out of bounds",
                "int[] slots = new int[3];\nslots[slots.length] = 1;",
                alike=False,
            )
        ],
    ),
    Family(
        "immutable-list",
        "ImmutableCollections",
        "List.of and Stream.toList give unmodifiable lists. Copy into new ArrayList<>(...) before changing one.",
        [
            'import java.util.List; @@ List.of("a").add("b");',
            "import java.util.stream.Stream; @@ var sizes = Stream.of(2, 1).toList();\nsizes.add(3);",
            'import java.util.List; @@ var roles = List.of("b", "a");\nroles.sort(null);',
        ],
        [
            Unseen(
                "read-only-buffer",
                "ReadOnlyBufferException",
                "java.nio.ByteBuffer.allocate(4).asReadOnlyBuffer().putInt(1);",
                alike=False,
            ),
            Unseen("sql-date-instant", "UnsupportedOperationException", "new java.sql.Date(0).toInstant();"),
        ],
    ),
    Family(
        "jdbc-postgres",
        "No suitable driver found for jdbc:postgresql",
        "Put the org.postgresql:postgresql driver on the run-time class path.",
        [
            'import java.sql.DriverManager; @@ DriverManager.getConnection("jdbc:postgresql://127.0.0.1:15432/shop");',
            "import java.sql.*; @@ try (Connection db = "
            'DriverManager.getConnection("jdbc:postgresql:audit", new java.util.Properties())) {}',
            'String url = "jdbc:postgresql://127.0.0.1:15432/fleet?ssl=false";\n'
            "java.sql.DriverManager.getConnection(url).close();",
        ],
        [
            Unseen(
                "jdbc-sqlite",
                "jdbc:sqlite",
                'import java.sql.DriverManager; @@ DriverManager.getConnection("jdbc:sqlite:shop.db");',
            )
        ],
    ),
    Family(
        "lambda-final",
        "must be final or effectively final",
        "The lambda captures a local that is reassigned. Copy it into a final variable, or hold it "
        "in an AtomicInteger.",
        [
            "int count = 0;\nRunnable tick = () -> count++;",
            "for (int shard = 0; shard < 2; shard++) {\n    new Thread(() -> System.out.println(shard)).start();\n}",
            "int sum = 0;\njava.util.List.of(1, 2).forEach(price -> { sum += price; });",
        ],
        [Unseen("lossy-conversion", "possible lossy conversion", "int now = System.currentTimeMillis();", alike=False)],
    ),
    Family(
        "integer-as-long",
        "Integer cannot be cast to class java.lang.Long",
        "The object is an Integer, not a Long. Use ((Number) value).longValue().",
        [
            "Object id = 7;\nLong key = (Long) id;",
            'import java.util.Map; @@ Map<String, Object> row = Map.of("total", 12);\n'
            'long total = (Long) row.get("total");',
            "import java.util.stream.Stream; @@ "
            "Stream.<Object>of(1, 2).map(cell -> (Long) cell).forEach(System.out::println);",
        ],
        [Unseen("string-as-long", "String cannot be cast", 'Object id = "7";\nLong key = (Long) id;')],
    ),
]

TOOL = Tool("java", layout, FAMILIES)
