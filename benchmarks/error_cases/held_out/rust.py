"""Held-out Rust cases."""

from benchmarks.error_cases.model import Family, Unseen, around

FAMILIES = [
    Family(
        "let-not-mut",
        "not declared as mutable",
        "The binding is changed but is not mutable. Declare it with `let mut`.",
        [
            "let rows = Vec::new();\nrows.push(1);",
            "let line = String::new();\nstd::io::stdin().read_line(&mut line).unwrap();",
            'use std::collections::HashMap; @@ let hits = HashMap::new();\nhits.insert("a", 1);\nhits.clear();',
        ],
        [
            Unseen(
                "shared-reference",
                "behind a `&` reference",
                "fn fill(rows: &Vec<u8>) { rows.push(1); } @@ fill(&vec![]);",
            )
        ],
    ),
    Family(
        "question-mark-unit",
        "can only be used in a (function|method) that returns",
        "The function uses ? but returns (). Make it return a Result, and end it with Ok(()).",
        [
            'let _text = std::fs::read_to_string("a.toml")?;',
            'fn port(text: &str) {\n    println!("{}", text.parse::<u16>()?);\n} @@ port("80");',
            "struct Cache;\nimpl Cache {\n    fn clear(&self) {\n        std::env::current_dir()?;\n    }\n} @@ "
            "Cache.clear();",
        ],
        [
            Unseen(
                "question-mark-convert",
                "couldn't convert the error",
                'fn port(text: &str) -> std::io::Result<u16> {\n    Ok(text.parse::<u16>()?)\n} @@ let _ = port("80");',
            )
        ],
    ),
    Family(
        "closure-needs-move",
        "E0373",
        "The closure outlives what it borrows. Write `move` before it.",
        [
            'let name = String::new();\nstd::thread::spawn(|| println!("{name}"));',
            "fn adder(step: u8) -> impl Fn(u8) -> u8 {\n    |n| n + step\n} @@ adder(1);",
            "use std::{sync::mpsc, thread}; @@ let (tx, _rx) = mpsc::channel();\nfor id in 0..2 {\n"
            '    let _ = thread::spawn(|| tx.send(1));\n    println!("{id}");\n    break;\n}',
        ],
        [
            Unseen(
                "rc-not-send",
                "cannot be sent between threads",
                'let name = std::rc::Rc::new(1);\nstd::thread::spawn(move || println!("{name}"));',
                alike=False,
            )
        ],
    ),
    Family(
        "char-boundary",
        "not a char boundary",
        "The string is cut at a byte inside a character. Cut by chars(), or at floor_char_boundary.",
        [
            'let title = String::from("café noir");\nprintln!("{}", &title[..4]);',
            'fn preview(text: &str) -> &str { &text[0..5] } @@ preview("日本語の本");',
            'let (_head, _tail) = "€40".split_at(1);',
        ],
        [Unseen("slice-past-end", "out of bounds", 'let title = String::from("tea");\nprintln!("{}", &title[..8]);')],
    ),
    Family(
        "derive-partial-eq",
        "binary operation `(==|!=)`",
        "Add #[derive(PartialEq)] to the type that is compared.",
        [
            "enum State { Open } @@ let _ = State::Open == State::Open;",
            "#[derive(Debug)]\nstruct Point(u8); @@ assert_eq!(Point(1), Point(1));",
            "struct Id(u32); @@ let _ = [Id(1)].into_iter().filter(|id| *id != Id(2)).count();",
        ],
        [Unseen("add-two-strs", "cannot add `&str`", 'let _ = "a" + "b";')],
    ),
    around(
        "missing-serde-json", Unseen("missing-anyhow", "`anyhow`", "use anyhow::Result; @@ let _: Result<()> = Ok(());")
    ),
    around(
        "str-for-string",
        Unseen(
            "string-for-str", "expected `&str`, found `String`", 'fn open(_topic: &str) {} @@ open(format!("orders"));'
        ),
    ),
]
