"""Held-out errors from rustc and cargo."""

from benchmarks.error_cases.model import Case, Family, Unseen

FAMILIES = [
    Family(
        "used-after-move",
        "E0382",
        "The value was moved and then used again. Lend it with & instead, or clone it where it is moved.",
        [
            'fn send(_text: String) {} @@ let name = String::from("a");\nsend(name);\nprintln!("{}", name);',
            'let rows = vec![1, 2];\nfor row in rows {\n    println!("{row}");\n}\nprintln!("{}", rows.len());',
            'use std::path::PathBuf;\nfn scan(_dir: PathBuf) {} @@ let root = PathBuf::from("data");\n'
            "scan(root);\nscan(root);",
        ],
        [
            Unseen(
                "push-while-iterating",
                "E0502",
                "let mut rows = vec![1, 2];\nfor row in &rows {\n    rows.push(*row);\n}",
                False,
            )
        ],
    ),
    Family(
        "write-trait-not-imported",
        "E0599",
        "The method belongs to the Write trait, which was not in scope. Add use std::io::Write;",
        [
            'let mut file = std::fs::File::create("out.txt").unwrap();\nfile.write_all(b"x").unwrap();',
            'print!("> ");\nstd::io::stdout().flush().unwrap();',
            'use std::io::BufWriter; @@ let mut out = BufWriter::new(std::io::stderr());\nout.write_all(b"done").ok();',
        ],
        [
            Unseen(
                "read-trait-not-imported",
                "read_to_string",
                'let mut file = std::fs::File::open("in.txt").unwrap();\nfile.read_to_string(&mut '
                "String::new()).unwrap();",
            ),
            Unseen(
                "method-on-result",
                "write_all",
                'use std::io::Write; @@ let mut file = std::fs::File::create("out.txt");\n'
                'file.write_all(b"x").unwrap();',
            ),
        ],
    ),
    Family(
        "debug-not-derived",
        "doesn't implement `Debug`",
        "Add #[derive(Debug)] to the type.",
        [
            'struct Config { port: u16 } @@ println!("{:?}", Config { port: 1 });',
            'enum State { Idle } @@ let state = State::Idle;\neprintln!("now {state:#?}");',
            "struct ParseFault;\nfn parse() -> Result<u8, ParseFault> { Ok(1) } @@ parse().unwrap();",
        ],
        [
            Unseen(
                "display-not-implemented",
                "implement `std::fmt::Display`",
                '#[derive(Debug)]\nstruct Config { port: u16 } @@ println!("{}", Config { port: 1 });',
            ),
            Unseen(
                "rc-across-threads",
                "cannot be sent between threads",
                "let shared = std::rc::Rc::new(1);\nstd::thread::spawn(move || drop(shared));",
                False,
            ),
        ],
    ),
    Family(
        "str-for-string",
        "expected `String`, found `&str`",
        "A &str was given where an owned String is needed. Convert it with .to_string().",
        [
            'struct User { name: String } @@ let _user = User { name: "ann" };',
            'fn label() -> String {\n    "draft"\n} @@ label();',
            "let mut tags: Vec<String> = Vec::new();\nfor word in \"a b\".split(' ') {\n    tags.push(word);\n}",
        ],
        [
            Unseen(
                "option-for-string",
                "expected `String`, found `Option",
                "struct User { name: String } @@ let _user = User { name: std::env::args().next() };",
            ),
            Unseen(
                "usize-for-u32",
                "expected `u32`, found `usize`",
                'struct User { visits: u32 } @@ let _user = User { visits: "ann".len() };',
            ),
        ],
    ),
    Family(
        "question-mark-in-unit-fn",
        "can only be used in a (function|method) that returns",
        "? was used in a function that returns (). Make it return a Result, ending in Ok(()), or "
        "handle the error in place.",
        [
            'let _text = std::fs::read_to_string("app.toml")?;',
            'fn set_port(raw: &str) {\n    let _port: u16 = raw.parse()?;\n} @@ set_port("80");',
            "struct Cache;\nimpl Cache {\n    fn clear(&self) {\n        "
            'std::fs::create_dir_all("cache")?;\n    }\n} @@ Cache.clear();',
        ],
        [
            Unseen(
                "question-mark-error-type",
                "couldn't convert the error",
                'fn load() -> Result<u16, std::io::Error> {\n    Ok("80".parse::<u16>()?)\n} @@ load().ok();',
            )
        ],
    ),
    Family(
        "serde-json-not-a-dependency",
        "serde_json",
        "serde_json was not a dependency. Run cargo add serde_json and build with cargo.",
        [
            "use serde_json::Value; @@ let _v: Option<Value> = None;",
            "let _text = serde_json::to_string(&[1, 2]);",
            'use serde_json::{from_str, Map}; @@ let _m: Map<String, _> = from_str("{}").unwrap();',
        ],
        [
            Unseen(
                "serde-yaml-not-a-dependency", "serde_yaml", "use serde_yaml::Value; @@ let _v: Option<Value> = None;"
            ),
            Unseen(
                "cargo-manifest-broken",
                "Cargo.toml",
                Case("", {"Cargo.toml": '[package]\nname = "tool\nversion = "0.1.0"\n'}, "cargo build"),
                False,
            ),
        ],
    ),
    Family(
        "refcell-borrowed-twice",
        "already (mutably )?borrowed",
        "A RefCell borrow was still alive at borrow_mut(). End the first borrow, by scoping or "
        "dropping it, before borrowing again.",
        [
            "use std::cell::RefCell; @@ let cell = RefCell::new(1);\nlet seen = cell.borrow();\n"
            "*cell.borrow_mut() += *seen;",
            "use std::{cell::RefCell, rc::Rc}; @@ let queue = Rc::new(RefCell::new(vec![1]));\nfor job in "
            "queue.borrow().iter() {\n    queue.borrow_mut().push(*job);\n}",
            "struct Bus { log: std::cell::RefCell<String> }\nimpl Bus {\n    fn note(&self) { "
            "self.log.borrow_mut().push('x'); }\n    fn emit(&self) { let _held = self.log.borrow_mut(); "
            "self.note(); }\n} @@ Bus { log: Default::default() }.emit();",
        ],
        [
            Unseen(
                "index-past-end",
                "index out of bounds",
                'let args: Vec<String> = std::env::args().take(1).collect();\nprintln!("{}", args[1]);',
                False,
            )
        ],
    ),
]
