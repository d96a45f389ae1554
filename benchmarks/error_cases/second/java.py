"""More Java cases."""

from benchmarks.error_cases.model import Family, Unseen, around

FAMILIES = [
    Family(
        "public-class-file",
        "should be declared in a file named",
        "A public type must be in a file of its own name. Move it, rename the file, or drop `public`.",
        [
            "public class Solution {} @@ new Solution();",
            "public interface Notifier {\n    void send();\n} @@ Notifier notifier = null;",
            "import java.util.List;\n\npublic enum Status { OPEN } @@ List.of(Status.OPEN);",
        ],
        [
            Unseen(
                "constructor-arguments",
                "cannot be applied",
                "class Cart { Cart(int id) {} } @@ new Cart();",
                alike=False,
            )
        ],
    ),
    Family(
        "parse-empty-number",
        'For input string: ""',
        "An empty string is parsed as a number. Skip blank values, or give them a default.",
        [
            'Integer.parseInt("");',
            'for (String cell : "4,,6".split(",")) Long.parseLong(cell);',
            'int workers = Integer.valueOf(System.getProperty("workers", ""));',
        ],
        [Unseen("parse-decimal-as-int", 'string: "12.5"', 'Integer.parseInt("12.5");')],
    ),
    Family(
        "method-not-implemented",
        "does not override abstract method",
        "The class leaves out a method of its interface. Implement it.",
        [
            "class Job implements Runnable {} @@ new Job();",
            "interface Repo { void save(int id); }\nclass MemoryRepo implements Repo {} @@ new MemoryRepo();",
            "AutoCloseable handle = new AutoCloseable() {};",
        ],
        [
            Unseen(
                "override-of-nothing",
                "does not override or implement",
                "class Job {\n    @Override\n    public void run() {}\n} @@ new Job();",
            )
        ],
    ),
    around(
        "missing-gson",
        Unseen("missing-junit", "jupiter.api does not", "import org.junit.jupiter.api.Test; @@ Test test = null;"),
    ),
]
