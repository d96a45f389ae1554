"""More Rust cases."""

from benchmarks.error_cases.model import Family, Unseen, around

FAMILIES = [
    Family(
        "missing-reqwest",
        "`reqwest`",
        "Add the dependency with `cargo add reqwest`.",
        [
            "use reqwest::Client; @@ let _ = Client::new();",
            "use reqwest::{header::HeaderMap, StatusCode}; @@ let _ = (HeaderMap::new(), StatusCode::OK);",
            "struct Api { http: reqwest::Client } @@ let _: Option<Api> = None;",
        ],
        [
            Unseen("missing-clap", "`clap`", 'use clap::Command; @@ let _ = Command::new("app");'),
            Unseen("missing-serde", "`serde`", "use serde::Serialize;\nfn save(_: impl Serialize) {} @@ save(1);"),
        ],
    ),
    Family(
        "move-out-of-borrow",
        "E0507",
        "A field is moved out of a value that is only borrowed. Borrow the field too, or clone it.",
        [
            "struct User { name: String }\nimpl User {\n    fn name(&self) -> String { self.name }\n} @@ ",
            "struct Order { lines: Vec<u8> }\nfn count(order: &Order) -> usize {\n    let lines = order.lines;\n"
            "    lines.len()\n} @@ ",
            "struct Post { title: String } @@ let posts: Vec<Post> = Vec::new();\n"
            "let _titles: Vec<String> = posts.iter().map(|post| post.title).collect();",
        ],
        [
            Unseen(
                "two-mutable-borrows",
                "E0499",
                "let mut rows = vec![1, 2];\nstd::mem::swap(&mut rows[0], &mut rows[1]);",
                alike=False,
            )
        ],
    ),
    Family(
        "read-trait",
        "no method named `read_\\w+`",
        "Bring the trait into scope with `use std::io::Read;`.",
        [
            "use std::fs::File; @@ let mut text = String::new();\n"
            'File::open("a.txt").unwrap().read_to_string(&mut text).unwrap();',
            "let mut input = String::new();\nstd::io::stdin().read_to_string(&mut input).unwrap();",
            "use std::io::Cursor; @@ let mut magic = [0u8; 2];\n"
            "Cursor::new(vec![1u8, 2]).read_exact(&mut magic).unwrap();",
        ],
        [
            Unseen(
                "seek-trait",
                "no method named `rewind`",
                'use std::fs::File; @@ File::open("a.txt").unwrap().rewind().unwrap();',
            ),
            Unseen("from-str-trait", "named `from_str`", 'let _ = u16::from_str("80");'),
        ],
    ),
    Family(
        "key-without-hash",
        "Hash",
        "The key type of a HashMap or HashSet needs #[derive(Hash, PartialEq, Eq)].",
        [
            "use std::collections::HashMap;\nstruct Cell(u8, u8); @@ let mut board = HashMap::new();\n"
            "board.insert(Cell(0, 0), 1);",
            "use std::collections::HashSet;\n#[derive(PartialEq, Eq)]\nenum Role { Admin } @@ "
            "let mut roles = HashSet::new();\nroles.insert(Role::Admin);",
            "#[derive(Debug, PartialEq, Eq)]\nstruct Sku(String); @@ "
            "let mut stock = std::collections::HashMap::new();\n*stock.entry(Sku(String::new())).or_insert(0) += 1;",
        ],
        [Unseen("derive-copy-with-string", "E0204", "#[derive(Clone, Copy)]\nstruct Sku(String); @@ ", alike=False)],
    ),
    Family(
        "reference-compared-with-value",
        "can't compare `&",
        "A reference is compared with a value. Dereference it with *.",
        [
            "let ids: Vec<u32> = vec![1];\nlet wanted: u32 = 1;\nlet _ = ids.iter().any(|id| id == wanted);",
            "fn is_newline(byte: &u8) -> bool {\n    byte == b'\\n'\n} @@ is_newline(&0);",
            "for letter in &['a', 'b'] {\n    if letter != 'a' {\n        println!(\"{letter}\");\n    }\n}",
        ],
        [
            Unseen(
                "string-compared-with-char",
                "can't compare `String` with `char`",
                "let answer = String::from(\"y\");\nlet _ = answer == 'y';",
            )
        ],
    ),
    Family(
        "integer-literal-for-float",
        "expected `f(32|64)`, found integer",
        "An integer literal is given where a float is needed. Write it with a decimal point, as in 1.0.",
        [
            "let _rate: f64 = 1;",
            "struct Camera { zoom: f32 } @@ let _ = Camera { zoom: 2 };",
            "let _ = std::time::Duration::from_secs_f64(30);",
        ],
        [
            Unseen("float-literal-for-integer", "found floating-point", "let _ = std::time::Duration::from_secs(0.5);"),
            Unseen("integer-for-bool", "expected `bool`, found integer", "let _ready: bool = 1;"),
        ],
    ),
    Family(
        "private-field",
        "field `\\w+` of struct `.*` is private",
        "The field is private to its module. Mark the field `pub` or `pub(crate)`.",
        [
            "mod config {\n    #[derive(Default)]\n    pub struct Config { port: u16 }\n} @@ "
            "let _ = config::Config::default().port;",
            "mod model {\n    pub struct User { email: String }\n}\nfn show(user: &model::User) {\n"
            '    println!("{}", user.email);\n} @@ ',
            "mod game {\n    pub struct Player { score: u32 }\n    pub fn spawn() -> Player { Player { score: 0 } }\n"
            "} @@ let mut hero = game::spawn();\nhero.score += 1;",
        ],
        [
            Unseen(
                "no-such-field",
                "no field `host`",
                "mod config {\n    #[derive(Default)]\n    pub struct Config { pub port: u16 }\n} @@ "
                "let _ = config::Config::default().host;",
            )
        ],
    ),
    around("moved-value", Unseen("module-file-missing", "E0583", "mod helpers; @@ ", alike=False)),
]
