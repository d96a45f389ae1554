"""More Rust cases."""

from benchmarks.error_cases.model import Family, Unseen, around

FAMILIES = [
    Family(
        "field-lifetime",
        "E0106",
        "A field holds a reference. Give the type a lifetime parameter, or store an owned value.",
        [
            "struct User { name: &str } @@ ",
            "pub struct Parser {\n    input: &[u8],\n    rest: &[u8],\n} @@ let _: Option<Parser> = None;",
            "enum Token {\n    Word(&str),\n    End,\n} @@ let _ = Token::End;",
        ],
        [
            Unseen(
                "returns-local",
                "E0515",
                "fn name() -> &'static str {\n    let text = String::new();\n    &text\n} @@ name();",
                alike=False,
            )
        ],
    ),
    Family(
        "match-not-exhaustive",
        "E0004",
        "The match leaves out a variant. Add an arm for it, or a wildcard arm.",
        [
            "enum State { Open, Closed } @@ match State::Open {\n    State::Open => {}\n}",
            'match std::env::args().next() {\n    Some(name) => println!("{name}"),\n}',
            "enum Op { Add, Sub, Mul }\nfn sign(op: &Op) -> char {\n    match op {\n        Op::Add => '+',\n    }\n"
            "} @@ sign(&Op::Add);",
        ],
        [Unseen("field-left-out", "E0063", "struct Job { id: u8, tries: u8 } @@ let _ = Job { id: 1 };", alike=False)],
    ),
    Family(
        "trailing-semicolon",
        "remove this semicolon",
        "A semicolon discards the function's last value. Remove it.",
        [
            "fn double(n: i32) -> i32 {\n    n * 2;\n} @@ double(1);",
            'fn greet(name: &str) -> String {\n    format!("hi {name}");\n} @@ greet("a");',
            "struct Stack(Vec<u8>);\nimpl Stack {\n    fn empty(&self) -> bool {\n        self.0.is_empty();\n    }\n"
            "} @@ ",
        ],
        [
            Unseen(
                "missing-ok",
                "expected `Result",
                "fn double(n: i32) -> Result<i32, String> {\n    n * 2\n} @@ let _ = double(1);",
            )
        ],
    ),
    around("missing-serde-json", Unseen("missing-regex", "`regex`", 'use regex::Regex; @@ let _ = Regex::new("a");')),
]
