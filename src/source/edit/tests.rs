use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Draft, Edit};
use crate::source::{Decoder, File, KeyCase, Location, yaml};
use crate::testing::check_property;

/// The place of the first value at `path` in a YAML text.
fn locate(text: &str, path: &'static str) -> Location {
    let file = File::of("test.yaml", text);
    let documents = yaml::parse(&file).documents;
    let decoder = Decoder::new(&file, KeyCase::Exact);
    let found = decoder.root(&documents[0]).find_all(path);
    found[0].at.clone()
}

fn change(text: &str, old: &str, new: &str) -> Option<String> {
    Some(Edit::change_value(&locate(text, "a"), old, new)?.apply())
}

#[test]
fn a_changed_value_keeps_its_quotes_and_its_comment() {
    for (text, expected) in [
        ("a: x y  # why\n", "a: x,y  # why\n"),
        ("a: 'x y'\r\n", "a: 'x,y'\r\n"),
        ("\"a\": \"x y\"", "\"a\": \"x,y\""),
        ("a: x\n  y\nb: 1\n", "a: x,y\nb: 1\n"),
    ] {
        assert_eq!(change(text, "x y", "x,y").unwrap(), expected);
    }
}

#[test]
fn a_value_gets_quotes_only_if_it_needs_them() {
    assert_eq!(change("{a: x y}", "x y", "x,y").unwrap(), "{a: \"x,y\"}");
    assert_eq!(change("a: x", "x", "no").unwrap(), "a: \"no\"");
    assert_eq!(change("a: x", "x", "*").unwrap(), "a: \"*\"");
    assert_eq!(change("a: 'x'", "x", "it's").unwrap(), "a: \"it's\"");
    assert_eq!(
        change("a: >\n  x\n  y\n\nb: 1\n", "x y\n", "x,y").unwrap(),
        "a: \"x,y\"\n\nb: 1\n"
    );
}

#[test]
fn a_value_that_is_shared_or_written_otherwise_is_not_edited() {
    for text in [
        "a: &name x\nb: *name",
        "b: &name x\na: *name",
        "b: &name {a: x}\n<<: *name",
        "a: !!str x",
        "a: \"\\x78\"",
        "a: other",
        "a: >- # a comment that would be lost |\n  x\n",
    ] {
        assert_eq!(change(text, "x", "y"), None, "{text}");
    }
}

#[test]
fn a_file_that_changed_after_it_was_read_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.yaml");
    let at = locate("a: x\n", "a");
    let mut draft = Draft::of(&at.file);
    draft.apply(&[&Edit::change_value(&at, "x", "z").unwrap()]);

    std::fs::write(&path, "a: x\nb: saved meanwhile\n").unwrap();
    let error = draft.write(&path).unwrap_err().to_string();
    assert!(error.contains("changed while it was being checked"));
    assert_eq!(std::fs::read(&path).unwrap(), b"a: x\nb: saved meanwhile\n");

    std::fs::write(&path, "a: x\n").unwrap();
    draft.write(&path).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), b"a: z\n");
}

fn update(text: &str, wanted: &Value) -> Option<String> {
    let file = File::of("test.yaml", text);
    let documents = yaml::parse(&file).documents;
    Some(Edit::update_document(&file, &documents[0], wanted)?.apply())
}

#[test]
fn an_updated_document_keeps_its_comments_and_its_order() {
    let text = "\
z: 'old'  # one
spec:
  # two
  tags:
    - kept  # three
  empty: {}  # four
  unset:
  gone: 1
  inline: [a]
# five
";
    let wanted = json!({
        "z": "new",
        "spec": {
            "tags": ["first", "kept"],
            "empty": {"name": "x"},
            "unset": true,
            "inline": ["a", "b"],
            "added": 1,
        },
    });
    let expected = "\
z: 'new'  # one
spec:
  # two
  tags:
    - first
    - kept  # three
  empty:  # four
    name: x
  unset: true
  inline: [a, \"b\"]
  added: 1
# five
";
    assert_eq!(update(text, &wanted).unwrap(), expected);
    let with_returns = update(&text.replace('\n', "\r\n"), &wanted).unwrap();
    assert_eq!(with_returns, expected.replace('\n', "\r\n"));
}

#[test]
fn an_item_moves_with_its_comments() {
    let wanted = json!({"a": ["new", "y", "x"]});
    for (text, expected) in [
        (
            "a:\n# above\n- x # one\n  # below\n- y # two\n# end\n",
            "a:\n- new\n- y # two\n# above\n- x # one\n  # below\n# end\n",
        ),
        (
            "a: [\n  x, # one\n  # above\n  y # two\n  ]\n",
            "a: [\n  \"new\",\n  # above\n  y, # two\n  x # one\n  ]\n",
        ),
        (
            "a: [x, # one\n    y]\n",
            "a: [\"new\",\n    y,\n    x # one\n    ]\n",
        ),
        ("a: [x, x, y,] # all\n", "a: [\"new\", y, x,] # all\n"),
    ] {
        let quoted = |text: &str| text.replace('y', "'y'");
        assert_eq!(update(&quoted(text), &wanted).unwrap(), quoted(expected));
    }
}

#[test]
fn comments_before_and_below_a_value_stay() {
    for (text, wanted, expected) in [
        (
            "a: | # one\n  # text\n  old\n",
            json!("two\nlines\n"),
            "a: | # one\n  two\n  lines\n",
        ),
        ("a: # one\n  {}\n", json!({"b": 1}), "a: # one\n  b: 1\n"),
        ("a:\n  # one\n  []\n", json!([1]), "a:\n  # one\n- 1\n"),
        (
            "a:\n- # one\n  b: 1\n  # two\n",
            json!([{"b": 1, "c": 2}, 3]),
            "a:\n- # one\n  b: 1\n  c: 2\n  # two\n- 3\n",
        ),
    ] {
        assert_eq!(update(text, &json!({"a": wanted})).unwrap(), expected);
    }
}

#[test]
fn a_document_is_not_updated_below_an_anchor() {
    let wanted = json!({"a": {"b": 2}, "c": {"b": 1}});
    assert_eq!(update("a: &name {b: 1}\nc: *name\n", &wanted), None);
}

fn any_data() -> impl Strategy<Value = Value> {
    let scalar = prop::sample::select(vec![
        json!(null),
        json!(1),
        json!(true),
        json!(""),
        json!("word"),
        json!("a, b: c"),
        json!("two\nlines\n"),
    ]);
    scalar.prop_recursive(3, 12, 3, |inner| {
        let mapping = prop::collection::btree_map("[a-c]", inner.clone(), 0..3);
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(Value::from),
            mapping.prop_map(|entries| json!(entries)),
        ]
    })
}

#[test]
fn any_document_can_be_updated_in_place() {
    let choices = (any_data(), any_data(), any::<bool>());
    check_property(500, choices, |(old, new, as_json)| {
        let old = json!({"spec": old});
        let body = if as_json {
            format!("{old:#}\n")
        } else {
            yaml::render(&old).unwrap()
        };

        let updated = update(&format!("# top\n{body}# bottom\n"), &json!({"spec": new}));

        let updated = updated.unwrap();
        assert!(updated.starts_with("# top\n") && updated.ends_with("\n# bottom\n"));
    });
}
