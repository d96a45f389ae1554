"""More Go cases."""

from benchmarks.error_cases.model import Family, Unseen, around

JSON = 'import "encoding/json"\n\n'


def decode(target: str, text: str) -> str:
    return f"var into {target}\nif err := json.Unmarshal([]byte(`{text}`), &into); err != nil {{\n    panic(err)\n}}"


FAMILIES = [
    Family(
        "no-new-variables",
        "no new variables",
        "Every name on the left is already declared. Assign with = instead of :=.",
        [
            "total := 1\ntotal := 2\nprintln(total)",
            'import "os" @@ _, err := os.Getwd()\n_, err := os.Hostname()\nprintln(err)',
            'func clean(name string) string {\n    name := name + "/"\n    return name\n} @@ clean("a")',
        ],
        [Unseen("short-declaration-at-top", "outside function body", "total := 1 @@ println(1)", alike=False)],
    ),
    Family(
        "int-for-int64",
        "type int\\) as int64",
        "Go does not widen integers. Convert the value with int64().",
        [
            "func find(id int64) {} @@ id := 4\nfind(id)",
            'import "strconv" @@ rows := []int{1}\nprintln(strconv.FormatInt(len(rows), 10))',
            "type Upload struct{ Size int64 } @@ written := 9\n_ = Upload{Size: written}",
        ],
        [
            Unseen("string-for-bytes", "as \\[\\]byte", 'func send(body []byte) {} @@ body := "a"\nsend(body)'),
            Unseen("pointer-for-int64", "\\*int64\\) as int64", "func find(id int64) {} @@ id := new(int64)\nfind(id)"),
        ],
    ),
    Family(
        "quoted-json-number",
        "cannot unmarshal string into",
        "The JSON has the number in quotes. Add the `,string` option to the field's json tag, or use json.Number.",
        [
            JSON + "type User struct{ ID int } @@ " + decode("User", '{"id":"7"}'),
            JSON + "type Quote struct{ Price float64 } @@ " + decode("[]Quote", '[{"price":"1.5"}]'),
            JSON + "type Page struct{ Meta struct{ Total int } } @@ " + decode("Page", '{"meta":{"total":"40"}}'),
        ],
        [
            Unseen(
                "json-array-for-struct",
                "cannot unmarshal array",
                JSON + "type User struct{ ID int } @@ " + decode("User", "[]"),
            )
        ],
    ),
    around(
        "missing-uuid", Unseen("missing-cobra", "spf13/cobra", 'import "github.com/spf13/cobra" @@ _ = cobra.Command{}')
    ),
    around(
        "send-on-closed",
        Unseen("empty-slice-index", "index out of range", "var args []string\nprintln(args[0])", alike=False),
    ),
]
