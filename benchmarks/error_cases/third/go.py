"""More Go cases."""

from benchmarks.error_cases.model import Case, Family, Unseen, around


def requiring(name: str, module: str, code: str) -> Case:
    """A project whose go.mod requires `module`, and which has no go.sum."""
    files = {
        "go.mod": f"module {name}\n\ngo 1.21\n\nrequire {module}\n",
        "main.go": f"package main\n\n{code}\n\nfunc main() {{}}\n",
    }
    return Case("", files)


FAMILIES = [
    Family(
        "go-sum-entry",
        "missing go.sum entry",
        "go.sum has no entry for a module that go.mod requires. Run `go mod download` for it, and commit go.sum.",
        [
            requiring(
                "gateway",
                "github.com/gorilla/mux v1.8.1",
                'import "github.com/gorilla/mux"\n\nvar routes = mux.NewRouter()',
            ),
            requiring(
                "confd",
                "gopkg.in/yaml.v3 v3.0.1",
                'import (\n    "os"\n\n    "gopkg.in/yaml.v3"\n)\n\nvar in = yaml.NewDecoder(os.Stdin)',
            ),
            requiring("migrate", "github.com/lib/pq v1.10.9", 'import _ "github.com/lib/pq"'),
        ],
        [
            Unseen("no-go-mod", "go.mod file not found", Case("", command="rm go.mod && go build")),
        ],
    ),
    Family(
        "range-over-open-channel",
        "deadlock(.|\\n)*chan receive",
        "The loop ranges over a channel that is never closed. Close it once the senders are done.",
        [
            Case(
                "jobs := make(chan int, 2)\njobs <- 1\nfor job := range jobs {\n    println(job)\n}", command="go run ."
            ),
            Case(
                'func lines() chan string {\n    out := make(chan string)\n    go func() { out <- "a" }()\n'
                "    return out\n} @@ "
                "for line := range lines() {\n    println(line)\n}",
                command="make run",
            ),
            Case(
                "func sum(sizes <-chan int) (total int) {\n    for size := range sizes {\n        total += size\n"
                "    }\n    return\n} @@ "
                "sizes := make(chan int)\nfor n := 0; n < 3; n++ {\n    go func() { sizes <- 4 }()\n}\n"
                "println(sum(sizes))",
                command="go build -o app . && ./app",
            ),
        ],
        [
            Unseen(
                "wait-without-done",
                "deadlock(.|\\n)*WaitGroup",
                Case(
                    'import "sync" @@ var group sync.WaitGroup\ngroup.Add(1)\ngo func() {}()\ngroup.Wait()',
                    command="go run .",
                ),
            ),
            Unseen(
                "mutex-locked-twice",
                "deadlock(.|\\n)*Mutex",
                Case('import "sync" @@ var guard sync.Mutex\nguard.Lock()\nguard.Lock()', command="go run ."),
            ),
        ],
    ),
    Family(
        "range-over-int",
        "requires go1.22 or later",
        "Ranging over an integer needs Go 1.22. Raise the go directive in go.mod to 1.22 or later.",
        [
            "for n := range 10 {\n    println(n)\n}",
            "func retry(tries int, step func()) {\n    for range tries {\n        step()\n    }\n} @@ "
            "retry(3, func() {})",
            'names := []string{"a", "b"}\nfor at := range len(names) - 1 {\n    println(names[at])\n}',
        ],
        [
            Unseen(
                "range-over-struct",
                "cannot range over",
                "type Page struct{ Rows []int } @@ for n := range (Page{}) {\n    println(n)\n}",
            ),
        ],
    ),
    Family(
        "field-of-map-value",
        "cannot assign to struct field",
        "A struct in a map is not addressable. Copy it out, change it and store it back, or keep pointers in the map.",
        [
            'type User struct{ Age int } @@ users := map[string]User{}\nusers["ana"].Age = 31',
            "type job struct{ done bool }\ntype queue struct{ jobs map[int]job }\n\n"
            "func (q *queue) finish(id int) { q.jobs[id].done = true } @@ new(queue).finish(1)",
            'stock := map[string]struct{ label string }{}\nfor sku := range stock {\n    stock[sku].label = "sold"\n}',
        ],
        [
            Unseen("assign-into-string", "cannot assign to name", "name := \"ana\"\nname[0] = 'A'\nprintln(name)"),
            Unseen(
                "non-boolean-condition",
                "non-boolean condition",
                "count := 1\nif count {\n    println(count)\n}",
                alike=False,
            ),
        ],
    ),
    around("import-strings", Unseen("import-errors", "undefined: errors", 'println(errors.New("empty"))')),
]
