"""More Rust cases."""

from benchmarks.error_cases.model import Family, Unseen, around

FAMILIES = [
    Family(
        "missing-tokio",
        "`tokio`",
        "Add the dependency with `cargo add tokio --features full`.",
        [
            "use tokio::sync::Mutex; @@ let _ = Mutex::new(1);",
            "#[tokio::main]\nasync fn serve() {} @@ let _ = serve();",
            "let _runtime = tokio::runtime::Runtime::new().unwrap();",
        ],
        [
            Unseen(
                "missing-tokio-util",
                "`tokio_util`",
                "use tokio_util::sync::CancellationToken; @@ let _ = CancellationToken::new();",
            ),
            Unseen("missing-chrono", "`chrono`", "use chrono::Utc; @@ let _ = Utc::now();"),
        ],
    ),
    Family(
        "collect-without-type",
        "type annotations needed",
        "collect cannot tell which collection to build. Name it, as in collect::<Vec<_>>().",
        [
            'let words = "a b".split(\' \').collect();\nprintln!("{}", words.len());',
            "fn evens(limit: u32) {\n    let _found = (0..limit).filter(|n| n % 2 == 0).collect();\n} @@ evens(9);",
            'let args = std::env::args().skip(1).collect();\nif args.is_empty() {\n    println!("usage");\n}',
        ],
        [
            Unseen(
                "collect-wrong-item",
                "cannot be built from an iterator",
                "let _words: Vec<String> = \"a b\".split(' ').collect();",
            ),
            Unseen("recursive-without-box", "E0072", "struct Node { next: Option<Node> } @@ ", alike=False),
        ],
    ),
    Family(
        "private-function",
        "function `\\w+` is private",
        "The function is private to its module. Mark it `pub` or `pub(crate)`.",
        [
            "mod db {\n    fn connect() {}\n} @@ db::connect();",
            'mod text {\n    fn slug(title: &str) -> String { title.to_lowercase() }\n}\nuse text::slug; @@ slug("A");',
            "mod net {\n    pub mod retry {\n        fn backoff(tries: u32) -> u32 { tries * 2 }\n    }\n} @@ "
            'println!("{}", net::retry::backoff(3));',
        ],
        [
            Unseen(
                "function-not-in-module",
                "cannot find function `close` in module",
                "mod db {\n    pub fn connect() {}\n} @@ db::close();",
            )
        ],
    ),
    Family(
        "derive-clone",
        "no method named `clone`",
        "Add #[derive(Clone)] to the type that is cloned.",
        [
            "struct Config { port: u16 } @@ let config = Config { port: 1 };\nlet _copy = config.clone();",
            "#[derive(Debug)]\nenum Role { Admin, Guest } @@ let _pair = (Role::Admin.clone(), Role::Guest);",
            "struct Token(String);\nstruct Session { token: Token }\nimpl Session {\n"
            "    fn token(&self) -> Token { self.token.clone() }\n} @@ ",
        ],
        [
            Unseen("derive-default", "named `default`", "struct Config { port: u16 } @@ let _ = Config::default();"),
            Unseen(
                "method-on-result",
                "no method named `trim`",
                'let text = std::fs::read_to_string("a.txt");\nlet _ = text.trim();',
            ),
        ],
    ),
    Family(
        "index-not-usize",
        "cannot be indexed by `[iu](32|8)`",
        "Slices are indexed by usize. Convert the index with `as usize`, or make it a usize.",
        [
            'let rows = vec![1u8, 2];\nlet at: i32 = 1;\nprintln!("{}", rows[at]);',
            "fn pixel(image: &[f32], x: u32, y: u32) -> f32 {\n    image[y * 8 + x]\n} @@ pixel(&[0.0], 0, 0);",
            'let mut counts = [0u64; 256];\nfor byte in "abc".bytes() {\n    counts[byte] += 1;\n}',
        ],
        [
            Unseen(
                "index-a-string",
                "`str` cannot be indexed",
                'let name = String::from("ana");\nlet at: usize = 1;\nlet _ = name[at];',
            ),
            Unseen(
                "unsigned-underflow",
                "subtract with overflow",
                'let rows: Vec<u8> = Vec::new();\nprintln!("{}", rows.len() - 1);',
                alike=False,
            ),
        ],
    ),
    Family(
        "temporary-dropped",
        "E0716",
        "A reference points into a temporary that ends with its statement. Bind the temporary with its own `let` "
        "first.",
        [
            'let name = String::from(" a ").trim();\nprintln!("{name}");',
            'use std::process::Command; @@ let git = Command::new("git").arg("status");\ngit.arg("-s");',
            'fn load() -> Vec<u8> { vec![1] } @@ let first = load().first().unwrap();\nprintln!("first byte {first}");',
        ],
        [
            Unseen("unsized-trait-object", "E0746", "fn label() -> dyn ToString {\n    1\n} @@ ", alike=False),
        ],
    ),
    Family(
        "floats-not-ord",
        "(f64|f32): Ord",
        "Floats are not Ord. Compare them with total_cmp, through sort_by, max_by or min_by.",
        [
            "let mut times: Vec<f64> = vec![2.0, 1.0];\ntimes.sort();",
            "fn peak(samples: Vec<f32>) -> Option<f32> {\n    samples.into_iter().max()\n} @@ peak(vec![]);",
            "struct Hit { score: f64 } @@ let mut hits = vec![Hit { score: 0.5 }];\nhits.sort_by_key(|hit| hit.score);",
        ],
        [
            Unseen(
                "derive-ord",
                "Version: Ord",
                "struct Version(u8, u8); @@ let mut all = vec![Version(1, 2)];\nall.sort();",
            )
        ],
    ),
    around(
        "derive-partial-eq",
        Unseen(
            "float-by-usize",
            "cannot divide `f64` by `usize`",
            "let times = [1.5f64];\nlet _mean = times[0] / times.len();",
        ),
    ),
]
