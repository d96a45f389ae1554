"""Everyday errors of Rust builds and programs. The labels are model-labelled."""

from benchmarks.error_cases.model import Family, Unseen

FAMILIES = [
    Family(
        "serde-json-missing",
        "serde_json",
        "serde_json was not a dependency of the crate. Run cargo add serde_json.",
        [
            "use serde_json::Value; @@ let _doc = Value::Null;",
            'let text = serde_json::to_string(&[1, 2]).unwrap();\nprintln!("{text}");',
            'use serde_json::{json, Map}; @@ let _body = json!({"ok": true});',
        ],
        [
            Unseen("anyhow-missing", "anyhow", "use anyhow::Result; @@ let _done: Result<()> = Ok(());"),
            Unseen("hashmap-not-imported", "HashMap", "let mut seen = HashMap::new();\nseen.insert(1, 2);"),
        ],
    ),
    Family(
        "moved-by-loop",
        "E0382",
        "The for loop took the collection by value and moved it. Iterate over a reference (for x in &items).",
        [
            'let names = vec![String::from("a")];\nfor name in names {\n    println!("{name}");\n}\n'
            'println!("{}", names.len());',
            "use std::collections::HashMap; @@ let stock: HashMap<u32, u32> = HashMap::new();\nfor "
            '(id, count) in stock {\n    println!("{id} {count}");\n}\nassert!(stock.is_empty());',
            "let sizes = vec![1u64, 2];\nlet mut total = 0;\nfor size in sizes {\n    total += "
            'size;\n}\nprintln!("{total} {sizes:?}");',
        ],
        [
            Unseen(
                "arc-moved-into-thread",
                "E0382",
                "use std::{sync::Arc, thread}; @@ let names = Arc::new(vec![1]);\nthread::spawn(move || "
                'println!("{}", names.len()));\nprintln!("{}", names.len());',
            ),
            Unseen(
                "push-while-borrowed",
                "E0502",
                "let mut queue = vec![1];\nfor item in &queue {\n    queue.push(*item);\n}",
                False,
            ),
        ],
    ),
    Family(
        "debug-not-derived",
        "doesn't implement `Debug`",
        "The type had no Debug implementation. Put #[derive(Debug)] on it.",
        [
            'struct Config { port: u16 } @@ println!("{:?}", Config { port: 1 });',
            "#[derive(PartialEq)]\nenum State { Open, Shut } @@ assert_eq!(State::Open, State::Shut);",
            "struct Point(i32);\n#[derive(Debug)]\nstruct Shape { origin: Point } @@ let _shape = "
            "Shape { origin: Point(0) };",
        ],
        [
            Unseen(
                "pathbuf-display",
                "doesn't implement `(std::fmt::)?Display`",
                'let config = std::path::PathBuf::from("app.toml");\nprintln!("{}", config);',
            ),
            Unseen(
                "partial-eq-not-derived",
                "E0369",
                "#[derive(Debug)]\nenum Level { Low, High } @@ assert_eq!(Level::Low, Level::High);",
                False,
            ),
        ],
    ),
    Family(
        "str-for-string",
        "expected `String`, found `&str`",
        "A &str was given where an owned String is needed. Call .to_string() on it.",
        [
            'struct User { name: String } @@ let _user = User { name: "ada" };',
            'let mut tags: Vec<String> = Vec::new();\ntags.push("draft");',
            'fn title(raw: &str) -> String {\n    raw.trim()\n} @@ title(" a ");',
        ],
        [
            Unseen(
                "string-for-str",
                "expected `&str`, found `String`",
                'fn greet(_name: &str) {} @@ let name = String::from("ada");\ngreet(name);',
            ),
            Unseen(
                "option-for-string",
                "found `Option<String>`",
                "struct User { name: String } @@ let _user = User { name: std::env::args().nth(1) };",
            ),
        ],
    ),
    Family(
        "question-mark-in-unit",
        "the `\\?` operator can only be used",
        "The function used ? but returned (). Make it return Result<(), Box<dyn "
        "std::error::Error>> and end with Ok(()).",
        [
            'let _text = std::fs::read_to_string("app.toml")?;',
            'let port: u16 = "80".parse()?;\nprintln!("{port}");',
            'use std::fs::File;\nfn touch(path: &str) {\n    File::create(path)?;\n} @@ touch("lock");',
        ],
        [
            Unseen(
                "question-mark-on-option",
                "the `\\?` operator can only be used",
                "fn first() -> Result<String, Box<dyn std::error::Error>> {\n    "
                "Ok(std::env::args().nth(1)?)\n} @@ let _ = first();",
            )
        ],
    ),
    Family(
        "write-not-in-scope",
        "E0599",
        "The method belongs to the io::Write trait, which was not in scope. Add use std::io::Write;.",
        [
            'let mut file = std::fs::File::create("out.txt").unwrap();\nfile.write_all(b"ok").unwrap();',
            'use std::io; @@ print!("> ");\nio::stdout().flush().unwrap();',
            "use std::io::BufWriter; @@ let mut sink = BufWriter::new(std::io::stderr());\n"
            "sink.write_all(&[10]).unwrap();",
        ],
        [
            Unseen(
                "read-not-in-scope",
                "E0599",
                'let mut file = std::fs::File::open("in.txt").unwrap();\nlet mut text = String::new();\n'
                "file.read_to_string(&mut text).unwrap();",
            ),
            Unseen(
                "index-past-end",
                "index out of bounds",
                'let args: Vec<String> = std::env::args().collect();\nprintln!("{}", args[2]);',
                False,
            ),
        ],
    ),
]
