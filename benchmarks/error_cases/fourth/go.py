"""More Go cases."""

from benchmarks.error_cases.model import Case, Family, Unseen


def using(module: str, package: str, library: str, body: str) -> Case:
    """A main package that uses another package of its module."""
    files = {
        "go.mod": f"module {module}\n\ngo 1.21\n",
        f"internal/{package}/{package}.go": f"package {package}\n\n{library}\n",
        "main.go": f'package main\n\nimport "{module}/internal/{package}"\n\nfunc main() {{\n    {body}\n}}\n',
    }
    return Case("", files)


FAMILIES = [
    Family(
        "missing-gin",
        "provides package github.com/gin-gonic/gin",
        "Run `go get github.com/gin-gonic/gin`.",
        [
            'import "github.com/gin-gonic/gin" @@ _ = gin.Default()',
            'import (\n    "net/http"\n\n    "github.com/gin-gonic/gin"\n)\n\n'
            "func ping(c *gin.Context) { c.Status(http.StatusOK) } @@ _ = ping",
            'import web "github.com/gin-gonic/gin" @@ web.SetMode(web.ReleaseMode)',
        ],
        [
            Unseen(
                "missing-gin-cors", "gin-contrib/cors", 'import "github.com/gin-contrib/cors" @@ _ = cors.Default()'
            ),
            Unseen(
                "missing-testify", "stretchr/testify", 'import "github.com/stretchr/testify/assert" @@ _ = assert.Equal'
            ),
        ],
    ),
    Family(
        "unexported-field",
        "unexported field",
        "A lower-case field is hidden from other packages. Export it by capitalising its name.",
        [
            using("portal", "conf", "type Config struct{ port int }", "println(conf.Config{}.port)"),
            using(
                "example.com/crm",
                "people",
                "type Contact struct{ email string }\n\nfunc New() *Contact { return &Contact{} }",
                'lead := people.New()\n    lead.email = "a"',
            ),
            using(
                "arcade",
                "board",
                "type Row struct{ score int }\n\nvar Top []Row",
                "for _, row := range board.Top {\n        println(row.score)\n    }",
            ),
        ],
        [
            Unseen(
                "no-such-field",
                "has no field or method Host",
                using("portal", "conf", "type Config struct{ Port int }", "println(conf.Config{}.Host)"),
            )
        ],
    ),
    Family(
        "int-times-duration",
        "mismatched types (int|int64|time.Duration) and (int|time.Duration)",
        "An integer variable is multiplied by a Duration. Convert it first, as in time.Duration(n) * time.Second.",
        [
            'import "time" @@ seconds := 2\ntime.Sleep(seconds * time.Second)',
            'import "time"\n\nfunc backoff(attempt int) time.Duration { return time.Millisecond * attempt } @@ '
            "backoff(1)",
            'import "time"\n\ntype Options struct{ TTL int64 } @@ opts := Options{}\n'
            "_ = time.Now().Add(opts.TTL * time.Minute)",
        ],
        [
            Unseen(
                "int-times-float", "mismatched types int and float64", "count, price := 2, 1.5\nprintln(count * price)"
            ),
            Unseen(
                "time-compared-with-operator",
                "operator < not defined",
                'import "time" @@ due := time.Now()\nprintln(due < time.Now())',
            ),
        ],
    ),
    Family(
        "trailing-comma",
        "possibly missing comma",
        "A list that spans lines needs a comma after its last item too. Add it.",
        [
            'names := []string{\n    "ana",\n    "bo"\n}\nprintln(names)',
            "type Server struct{ Port, Workers int } @@ _ = Server{\n    Port: 80,\n    Workers: 4\n}",
            'println(\n    "rows",\n    12\n)',
        ],
        [
            Unseen(
                "else-on-next-line",
                "unexpected (keyword )?else",
                "if true {\n    println(1)\n}\nelse {\n    println(2)\n}",
            ),
            Unseen("append-result-dropped", "is not used", 'var names []string\nappend(names, "ana")', alike=False),
        ],
    ),
]
