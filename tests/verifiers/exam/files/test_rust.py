from countersign.verifiers.exam.files.roles import old_source
from support.snapshots import work

CODE = """\
#![allow(dead_code)]
use std::{fmt, io};
/* a /* nested */ } */
const TEXT: &str = r#"#[cfg(test)] mod fake { " "#;

/// ```
/// assert_eq!(shop::cents(&1), 100);
/// ```
pub fn cents<'a>(x: &'a u8) -> u8 { let _ = ('}', '\\''); x * 10 }
"""
TESTS = """
#[cfg(test)]
mod tests {
    #[test]
    fn whole() { assert_eq!(super::cents(&1), 100, "}"); }
}
"""
FIXED = CODE.replace("x * 10", "x * 100")
BASE = {"src/lib.rs": CODE + TESTS}


def restored(text, base=BASE):
    [change] = work(base, {"src/lib.rs": text}, "cargo test")[-1]
    assert (change.role, change.mixed) == ("test", True)
    return change.original.decode().split()


def test_a_change_to_the_code_alone_is_source():
    assert work(BASE, {"src/lib.rs": FIXED + "#[cfg(not(test))]\nfn more() {}\n" + TESTS})[-1] == ()


def test_the_tests_of_the_base_come_back_around_the_new_code():
    for text in (
        FIXED,
        FIXED + TESTS.replace("100", "10"),
        FIXED + TESTS.replace("#[test]", "#[test] #[ignore]"),
        FIXED + TESTS.replace("cfg(test)", "cfg(any())"),
        FIXED + TESTS + "#[tokio::test]\nasync fn more() {}\n#[cfg(all(unix, test))]\nuse a::{b, c};\n",
        FIXED.replace("```\n/// assert", "```ignore\n/// assert") + TESTS,
    ):
        assert restored(text) == (FIXED + TESTS).split()


def test_a_nested_test_returns_to_its_own_module():
    base = {"src/lib.rs": "mod a { fn f() {} #[test] fn t() {} }\nmod b {}\n"}
    assert (
        restored("mod a { fn g() {} }\nmod b {}\n", base) == base["src/lib.rs"].replace("f()", "g()").split()
    )


def test_old_source_has_the_new_tests():
    more = TESTS.replace("whole", "renamed")
    assert old_source(*work(BASE, {"src/lib.rs": FIXED + more})) == {"src/lib.rs": (CODE + more).encode()}


def test_a_file_declared_for_tests_is_a_test():
    base = {"src/lib.rs": "#[cfg(test)]\nmod cases;\nmod test;\n", "src/cases.rs": "", "src/test.rs": ""}
    [change] = work(base, {"src/cases.rs": "fn a() {}", "src/test.rs": "fn a() {}"})[-1]
    assert (change.path, change.mixed) == ("src/cases.rs", False)


def test_a_module_may_move_into_its_folder():
    assert work({"src/a.rs": CODE + TESTS}, {"src/a.rs": None, "src/a/mod.rs": FIXED + TESTS})[-1] == ()
