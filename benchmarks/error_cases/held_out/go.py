"""Held-out Go cases."""

from benchmarks.error_cases.model import Family, Unseen, around

FAMILIES = [
    Family(
        "missing-uuid",
        "provides package github.com/google/uuid",
        "Run `go get github.com/google/uuid`.",
        [
            'import "github.com/google/uuid" @@ println(uuid.NewString())',
            'import (\n    "fmt"\n\n    ids "github.com/google/uuid"\n) @@ fmt.Println(ids.New())',
            'import "github.com/google/uuid"\n\ntype Row struct{ ID uuid.UUID } @@ _ = Row{}',
        ],
        [Unseen("missing-go-cmp", "go-cmp", 'import "github.com/google/go-cmp/cmp" @@ println(cmp.Diff(1, 2))')],
    ),
    Family(
        "pointer-receiver",
        "has pointer receiver",
        "The method has a pointer receiver, so only the pointer fits the interface. Pass &value.",
        [
            "type Store interface{ Save() }\ntype disk struct{}\n\nfunc (d *disk) Save() {} @@ var _ Store = disk{}",
            'import (\n    "bytes"\n    "fmt"\n) @@ var out bytes.Buffer\nfmt.Fprint(out, 1)',
            'type NotFound struct{}\n\nfunc (*NotFound) Error() string { return "" }\n'
            "func find() error { return NotFound{} } @@ find()",
        ],
        [
            Unseen(
                "missing-method",
                "missing method",
                "type Store interface{ Save() }\ntype disk struct{} @@ var _ Store = disk{}",
            )
        ],
    ),
    Family(
        "ignored-error-result",
        "1 variable but .* returns 2",
        "The call also returns an error. Assign both results and check the error.",
        [
            'import "strconv" @@ port := strconv.Atoi("80")\nprintln(port)',
            'import "os" @@ data := os.ReadFile("a.txt")\nprintln(data)',
            'import "encoding/json" @@ var body []byte\nbody = json.Marshal(1)\nprintln(body)',
        ],
        [
            Unseen(
                "one-result-only",
                "2 variables but",
                'import "strconv" @@ port, err := strconv.Itoa(80)\nprintln(port, err)',
            )
        ],
    ),
    Family(
        "send-on-closed",
        "send on closed channel",
        "The channel is closed while it still has senders. Close it only after they have all finished.",
        [
            "jobs := make(chan int, 1)\nclose(jobs)\njobs <- 1",
            'func emit(out chan string) { out <- "done" } @@ events := make(chan string)\nclose(events)\n'
            "go emit(events)\nselect {}",
            "results := make(chan int, 4)\nfor n := 0; n < 2; n++ {\n    results <- n\n    close(results)\n}",
        ],
        [
            Unseen("close-nil-channel", "close of nil channel", "var jobs chan int\nclose(jobs)"),
            Unseen(
                "missing-return",
                "missing return",
                "func sign(n int) int {\n    if n > 0 {\n        return 1\n    }\n} @@ sign(1)",
                alike=False,
            ),
        ],
    ),
    around("import-strings", Unseen("import-time", "undefined: time", "println(time.Now().Unix())")),
]
