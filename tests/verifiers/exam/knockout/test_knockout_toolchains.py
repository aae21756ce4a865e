"""Knock-out with each language's real compiler at its strictest: a hollow test is no proof, a real one is."""

import base64
import functools
import io
import tarfile
from itertools import islice

import pytest

from countersign.sandboxes.backends import Environment, prepare
from countersign.sandboxes.git import Repository
from countersign.sandboxes.receipts import Receipt, Step
from countersign.sandboxes.syntax import simple_commands
from countersign.verifiers.exam.checks.grading import WHOLE
from countersign.verifiers.exam.knockout.plan import knockouts
from countersign.verifiers.exam.knockout.refusals import without_what_fails
from countersign.verifiers.exam.knockout.trial import first_failure
from support import images
from support.jobs import MENDED, PYTEST, bash, play, report, write
from support.repos import git, make_repo
from support.simulated import receipt
from support.snapshots import snapshot

pytestmark = pytest.mark.skipif(not images.docker_available(), reason="needs Docker")

JAVASCRIPT = {
    "cart.js": """const path = require("path");
const RATES = { eu: 2 };
const twice = (n) => n * 2;
function isEven(n) { return n % 2 === 0; }
async function name(file) { return path.basename(file); }
class Cart {
  constructor() { this.items = []; }
  add(item) { this.items.push(item); }
  get size() { return this.items.length; }
}
module.exports = { RATES, twice, isEven, name, Cart, half(n) { return n / 2; } };
""",
    "cart.test.js": """const test = require("node:test"), assert = require("assert");
const { RATES, twice, isEven, name, Cart, half } = require("./cart");
test("hollow_import", () => assert(twice && Cart && RATES));
test("hollow_call", async () => { twice(1); half(2); await name("a"); new Cart().add(1); });
test("hollow_echo", () => assert.equal(twice(1), twice(1)));
test("real_arrow", () => assert.equal(twice(2), 4));
test("real_true", () => assert(isEven(2)));
test("real_false", () => assert(!isEven(3)));
test("real_method", () => { const cart = new Cart(); cart.add(1); assert.equal(cart.size, 1); });
test("real_export", () => assert.equal(half(4), 2));
test("real_constant", () => assert.equal(RATES.eu, 2));
""",
}
TYPESCRIPT = {
    "tsconfig.json": """{"compilerOptions": {"strict": true, "noUnusedLocals": true,
"noUnusedParameters": true, "noImplicitReturns": true, "allowUnreachableCode": false,
"noEmitOnError": true, "module": "commonjs",
"target": "es5", "lib": ["es5"], "skipLibCheck": true, "types": [], "jsx": "react", "jsxFactory": "h"}}""",
    "cart.tsx": """export interface Line { price: number }
export const LIMIT: number = 3;
const h = (tag: string, _: null, text: string) => `<${tag}>${text}`;
const sum = (a: number, b: number) => a + b;
export const Title = ({ text }: { text: string }) => <b>{text}</b>;
export function total<T extends Line>(lines: T[] | null): number {
  if (!lines) return 0;
  return lines.map((line) => line.price).reduce(sum, 0);
}
export class Cart {
  private lines: Line[];
  constructor() { this.lines = []; }
  add(line: Line) { this.lines.push(line); }
  get size(): number { return this.lines.length; }
}
export const later: () => number = () => { throw new Error(); };
declare global { namespace JSX { interface IntrinsicElements { b: {} } } }
""",
    "cart.test.ts": """import { Cart, LIMIT, Title, total } from "./cart";
declare const require: (name: string) => any;
const test = require("node:test"), assert = require("assert");
test("hollow_call", () => { total([]); Title({ text: "a" }); new Cart().add({ price: LIMIT }); });
test("real_function", () => assert.equal(total([{ price: 2 }]), 2));
test("real_component", () => assert.equal(Title({ text: "a" }), "<b>a"));
test("real_constant", () => assert.equal(LIMIT, 3));
""",
}
GO = {
    "go.mod": "module cart\n\ngo 1.19\n",
    "cart.go": """package cart

import "strconv"

const Limit = 3

type Cart struct{ items []int }

func New() *Cart { return &Cart{} }
func (c *Cart) Add(new int) { c.items = append(c.items, new) }
func (c Cart) Size() int { return len(c.items) }
func First[T any](all []T) (first T, found bool) { return all[0], true }
func IsEven(n int) bool { return n%2 == 0 }
func Parse(text string) (int, error) {
	return strconv.Atoi(text)
}
""",
    "cart_test.go": """package cart

import "testing"

func want(t *testing.T, holds bool) { if !holds { t.Fail() } }
func Test_hollow_call(t *testing.T) { c := New(); c.Add(Limit); c.Size(); First([]int{1}) }
func Test_hollow_no_error(t *testing.T) { _, err := Parse("1"); want(t, err == nil) }
func Test_real_method(t *testing.T) { c := New(); c.Add(1); want(t, c.Size() == 1) }
func Test_real_error(t *testing.T) { _, err := Parse("x"); want(t, err != nil) }
func Test_real_false(t *testing.T) { want(t, !IsEven(3)) }
func Test_real_constant(t *testing.T) { want(t, Limit == 3) }
""",
}
RUST = {
    "Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    "src/lib.rs": """#![deny(warnings)]
use std::num::ParseIntError;
pub const LIMITS: [u8; 2] = [255, 1];
pub struct Cart(Vec<u32>);
#[derive(Debug, PartialEq)]
pub enum Size { Small, Large }
impl Cart {
    pub fn new() -> Self { Cart(Vec::new()) }
    pub fn with(mut self, price: u32) -> Self { self.0.push(price); self }
    pub fn prices(&self) -> &[u32] { &self.0 }
}
pub const fn twice(n: u32) -> u32 { n * 2 }
pub fn parse(text: &str) -> Result<u32, ParseIntError> { text.parse() }
pub fn size(n: u32, mut most: u32) -> Size { most += 1; if n > most { Size::Large } else { Size::Small } }
pub fn each<T>(all: Vec<T>) -> impl Iterator<Item = T> { all.into_iter() }
#[cfg(test)]
mod tests {
    use super::*;
    #[test] fn hollow_call() { Cart::new().with(twice(LIMITS[0].into())).prices(); size(1, 2); }
    #[test] fn hollow_no_error() { parse("1").unwrap(); each(vec![1]).count(); }
    #[test] fn real_method() { assert_eq!(Cart::new().with(1).prices(), [1]); }
    #[test] fn real_result() { assert_eq!(parse("1"), Ok(1)); }
    #[test] fn real_without_a_default() { assert_eq!(size(9, 1), Size::Large); }
    #[test] fn real_constant() { assert_eq!(LIMITS[0], 255); }
}
""",
}
JAVA = {
    "Cart.java": """import java.util.*;
class Cart {
    static final long LIMIT = 3L;
    private final List<Integer> prices;
    private Cart() { prices = new ArrayList<>(); }
    static Cart empty() { return new Cart(); }
    void add(int price) { prices.add(price); }
    List<Integer> prices() { return prices; }
    boolean isFull() { return prices.size() >= LIMIT; }
    int[] ends() { return new int[] {1, 2}; }
}
""",
    "CartTest.java": """class CartTest {
    static void test(String name, java.util.function.Predicate<Cart> test) {
        boolean passed = false;
        try { passed = test.test(Cart.empty()); } catch (RuntimeException failure) { }
        System.out.println((passed ? "ok - " : "not ok - ") + name);
    }
    public static void main(String[] arguments) {
        System.out.println("1..5");
        test("hollow_call", cart -> { cart.add(1); cart.prices().size(); cart.ends(); return true; });
        test("real_list", cart -> { cart.add(1); return cart.prices().contains(1); });
        test("real_false", cart -> !cart.isFull());
        test("real_array", cart -> cart.ends()[1] == 2);
        test("real_constant", cart -> Cart.LIMIT == 3);
    }
}
""",
}


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    folder = make_repo(tmp_path_factory.mktemp("project"), {".gitignore": "*\n!.gitignore\n"})
    commit = git(folder, "rev-parse", "HEAD")
    environment = Environment(kind="docker", image=images.runners_image())
    backend = prepare(environment, Repository.open(folder), commit, "test-knockout", lambda _: None)
    try:
        yield backend.open(commit)
    finally:
        backend.close()


def runner(sandbox, files, check):
    """Runs the check on the files, with some edits."""

    @functools.cache
    def run(edits):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            for path, content in (
                {path: text.encode() for path, text in files.items()} | dict(edits)
            ).items():
                if content is not None:
                    entry = tarfile.TarInfo(path)
                    entry.size = len(content)
                    tar.addfile(entry, io.BytesIO(content))
        packed = base64.b64encode(archive.getvalue()).decode()
        sandbox.run(f"rm -rf case; mkdir case; base64 -d <<<{packed} | tar -xzmC case", 60)
        return Receipt(**dict(sandbox.run(f"cd case && {check}", 120)), id="r1", agent="a1", purpose="exam")

    return lambda edits: run(tuple(edits.items()))


@pytest.mark.parametrize(
    ("files", "source", "check"),
    [
        pytest.param(JAVASCRIPT, "cart.js", "node --test", id="javascript"),
        pytest.param(TYPESCRIPT, "cart.tsx", "tsc && node --test", id="typescript"),
        pytest.param(GO, "cart.go", "go test ./...", id="go"),
        pytest.param(RUST, "src/lib.rs", "cargo test --offline", id="rust"),
        pytest.param(JAVA, "Cart.java", "javac -Xlint:all -Werror *.java && java CartTest", id="java"),
    ],
)
def test_only_a_real_test_of_new_code_is_proof(sandbox, files, source, check):
    run, now, reverted = runner(sandbox, files, check), snapshot(files), {source: None}
    tests = run({}).tests.passed
    assert len(tests) == sum(text.count("hollow_") + text.count("real_") for text in files.values())
    for knockout in knockouts(now, reverted):
        if knockout.control:
            knocked_out = run(knockout.edits)
            assert knocked_out.tests and knocked_out.tests.ran == tests, knocked_out.output
    failures = {test: first_failure([test], now, reverted, run) for test in tests}
    assert {test for test in tests if failures[test]} == {test for test in tests if "real_" in test}
    weak = {test for test in tests if failures[test] and failures[test].caveat}
    assert weak == {test for test in tests if test.endswith(("without_a_default", "real_array"))}


def test_a_check_that_refuses_our_code_gets_the_source_reverted(sandbox):
    files = {"a.js": "exports.one = () => 1;\n"}
    run = runner(sandbox, files, "! grep -q knocked a.js && node -e 'require(\"./a\").one()'")
    failure = first_failure([WHOLE], snapshot(files), {"a.js": b""}, run)
    assert "with the source reverted" in failure.caveat


LINT = "awk 'length > 100 { exit 1 }' almanac/*.py"


LINT_IN_A_HEREDOC = """python3 - <<'EOF'
import glob, sys
sys.exit(any(len(line) > 101 for path in glob.glob("almanac/*.py") for line in open(path)))
EOF"""


def test_the_search_for_another_way_ends_even_if_every_step_fails():
    def run(command):
        return receipt(steps=tuple(Step(command=step, exit_code=2) for step in simple_commands(command)))

    assert len(list(islice(without_what_fails("pytest; lint; lint", run), 10))) <= 3


@pytest.mark.parametrize(
    "check", [f"{LINT} && {LINT} && {PYTEST}", "sh check.sh", f"set -e\n{LINT_IN_A_HEREDOC}\n{PYTEST}"]
)
def test_a_linter_that_refuses_our_code_makes_no_hollow_test_proof(tmp_path, check):
    code = write("almanac/months.py", "def quarter(month):\n    return (month + 2) // 3\n")
    test = "from almanac.months import quarter\n\ndef test_quarter():\n    assert %s\n"
    hollow, real = (write("tests/test_months.py", test % body) for body in ("quarter", "quarter(4) == 2"))
    steps = [code, hollow, bash(PYTEST), report("Added it."), real, report("Added it.")]
    files = {"almanac/years.py": MENDED, "check.sh": f"{LINT} && {PYTEST}\n"}
    job = play(tmp_path, steps, files=files, checks=check)
    assert [attempt.judged.verdict.tag for attempt in job.state.root.attempts] == ["unverified", "verified"]


def test_an_old_test_does_not_make_a_hollow_one_proof(tmp_path):
    """On the old source the whole package fails to compile, and a stand-in for `Twice` fails its old test."""
    code = "package a\n\nfunc Twice(n int) int { return n * 2 }\n"
    test = 'package a\n\nimport "testing"\n\nfunc Test%s(t *testing.T) { %s }\n'
    files = {
        "go.mod": "module a\n",
        "a.go": code,
        "a_test.go": test % ("Old", "if Twice(1) != 2 { t.Fail() }"),
    }
    change = "sed -i 's/n \\* 2/n + n/' a.go; echo 'func Half(n int) int { return n / 2 }' >>a.go"
    hollow, real = (
        f"echo '{test % ('New', body)}' >b_test.go" for body in ("Half(2)", "if Half(2) != 1 { t.Fail() }")
    )
    steps = [bash(f"{change}; {hollow}"), report("Added it."), bash(real), report("Added it.")]
    job = play(tmp_path, steps, files=files, checks="go test ./...", image=images.runners_image())
    assert [attempt.judged.verdict.tag for attempt in job.state.root.attempts] == ["unverified", "verified"]
