//! Source text in, a listing of its tests, marks and assertions out.

use std::fmt::Write;

use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_ecosystems::source::{Kind, Lines, Outline, Overlay, overlay};

fn path(name: &str) -> RepoPath {
    RepoPath::new(name).unwrap()
}

fn listing(name: &str, source: &str) -> String {
    let outline = Outline::of(&path(name), source);
    let mut listing = String::new();
    for item in &outline.items {
        write!(listing, "{} {:?} {}", item.line, item.kind, item.path.join(" > ")).unwrap();
        for line in item.comment.lines() {
            write!(listing, " [{line}]").unwrap();
        }
        if let Some(line) = item.early_return {
            write!(listing, ", returns at {line}").unwrap();
        }
        listing += "\n";
    }
    for mark in &outline.marks {
        writeln!(listing, "{} {:?}", mark.line, mark.kind).unwrap();
    }
    write!(listing, "asserts at {:?}", Vec::from_iter(&outline.assertions)).unwrap();
    if outline.is_partial {
        listing += "\npartial";
    }
    listing
}

/// Checks a source as it is, and with CRLF and a byte order mark.
#[track_caller]
fn check(name: &str, source: &str, wanted: &str) {
    let source = source.trim_start_matches('\n');
    let found = listing(name, source);
    assert!(found == wanted.trim(), "{name} gives:\n{found}\nEND");
    let from_windows = format!("\u{FEFF}{}", source.replace('\n', "\r\n"));
    assert_eq!(listing(name, &from_windows), found);
}

#[test]
fn rust() {
    let source = r##"
#[cfg(test)]
mod tests {
    /// Above.
    #[tokio::test]
    // Among.
    #[ignore = "slow"]
    async fn adds() {
        let text = r#"
        #[test] fn sample() { assert!(x) }"#;
        assert!(true);
        run(|| { return; });
        select! { _ = a => assert_eq!(a, 1) }
        return;
    }
    fn helper() {}
    proptest! {
        #[test]
        #[cfg_attr(miri, ignore)]
        fn in_macro() { prop_assert!(a); }
    }
}
"##;
    check(
        "src/cart.rs",
        source,
        "
2 Suite tests
7 Test tests > adds [/// Above.] [// Among.], returns at 13
19 Test tests > in_macro
6 Skip
18 ConditionalSkip
asserts at [12, 19]",
    );
}

#[test]
fn javascript_titles() {
    let source = r#"
// A suite.
describe.each([1, 2])('cart %i', () => {
  it.each([
    [1, ')'],
  ])('adds %i', (n) => expect(n).toBe(1))
  it.concurrent.each`a | b`('table $a', f)
  it('for ' + name, f)
  it(name, f)
  /* Why. */
  test(`costs ${price}`, async (t) => {
    await t.test('part', (t) => t.deepEqual(a, b))
    ;/x/.test('no test')
  })
})
require('node:test')('required', () => { assert.ok(true) })
test.describe('browser', () => {
  test.beforeEach('no test', f)
  test('opens', () => test.step('no test', f))
})
tap.test('tap', (t) => t.same(a, b))
QUnit.test('qunit', (assert) => {})
const math = suite('math')
math('uvu', f)
log('no test', f)
"#;
    for name in ["a.test.js", "a.test.ts", "a.test.tsx", "A.TEST.MJS"] {
        check(
            name,
            source,
            "
2 Suite cart %i [// A suite.]
3 Test cart %i > adds %i
6 Test cart %i > table $a
7 Test cart %i > for ${…}
8 PossibleTest cart %i > ${…}
10 Test cart %i > costs ${price} [/* Why. */]
11 Subtest cart %i > costs ${price} > part
15 Test required
16 Suite browser
18 Test browser > opens
20 Test tap
21 Test qunit
22 Suite math
23 Test uvu
asserts at [5, 11, 20, 21]",
        );
    }
}

#[test]
fn javascript_marks() {
    let source = r#"
it.only('a', f)
fdescribe('b', f)
xit('c', f)
test.serial.failing('d', f)
it.skipIf(isWindows)('e', f)
test('f', { timeout: 5, skip: 'why' }, f)
test('g', { skip: isWindows }, f)
test('h', { only: true }, f)
it('i', function () {
  this.skip()
  list({ skip: true }, "it.only('x')")
  return
})
"#;
    check(
        "a.test.ts",
        source,
        "
1 Test a
2 Suite b
3 Test c
4 Test d
5 Test e
6 Test f
7 Test g
8 Test h
9 Test i, returns at 12
1 Focus
2 Focus
3 Skip
4 Skip
5 ConditionalSkip
6 Skip
7 ConditionalSkip
8 Focus
10 SkipInside
asserts at []",
    );
}

#[test]
fn python() {
    let source = r#"
pytestmark = [pytest.mark.skipif(WINDOWS)]
@pytest.fixture
def test_client(): pass
class Cart(TestCase):
    # Above.
    @skipUnlessDBFeature("json")
    def test_adds(self):
        self.assertEqual(a, 1)
        self.skipTest("why")
        def test_inner():
            return
class Mixin:
    def test_shared(self): assert True
@pytest.mark.xfail
async def test_raises():
    try:
        with pytest.raises(Error): run("assert x")
    except AssertionError:
        return
"#;
    check(
        "test_a.py",
        source,
        "
4 Suite Cart
7 Test Cart > test_adds [# Above.]
10 Subtest Cart > test_adds > test_inner, returns at 11
12 Suite Mixin
13 PossibleTest Mixin > test_shared
15 Test test_raises, returns at 19
1 FileSkip
1 ConditionalSkip
6 ConditionalSkip
9 SkipInside
14 Skip
18 Catch
asserts at [8, 17]",
    );
}

#[test]
fn go() {
    let source = r#"
package cart
func testServer() { cmd.Run() }
// Above.
func TestAdds(t *testing.T) {
	t.Run("empty", func(t *testing.T) { t.Skip() })
	t.Run(tt.name, func(t *testing.T) { require.Equal(t, a, b) })
	t.Errorf("%v", fmt.Errorf("a"))
}
func (s *Suite) TestMethod() {}
"#;
    check(
        "a_test.go",
        source,
        "
4 Test TestAdds [// Above.]
5 Subtest TestAdds > empty
6 Subtest TestAdds > ${…}
9 Test TestMethod
5 SkipInside
asserts at [6, 7]",
    );
}

#[test]
fn other_languages() {
    let wanted = "1 Suite Cart\n5 Test Cart > adds [// Above.]\n4 Skip\nasserts at [6]";
    for (name, test, skip, function, assertion) in [
        ("A.java", "@Test", "@Disabled(\"why\")", "void adds()", "assertEquals(1, a);"),
        ("A.kt", "@Test", "@Ignore", "fun `adds`()", "a shouldBe 1"),
        ("A.cs", "[Test]", "[Ignore(\"why\")]", "async Task adds()", "Assert.Equal(1, a);"),
        ("A.swift", "@MainActor", "@Test(.disabled())", "func adds()", "#expect(a == 1)"),
    ] {
        let helper = function.replace("adds", "helps");
        let source = format!(
            "class Cart {{\n// Above.\n{test}\n{skip}\n{function} {{\n{assertion}\n}}\n{helper} {{}}\n}}\n"
        );
        check(name, &source, wanted);
    }
    check(
        "A.swift",
        "class A: XCTestCase {\nfunc testAdds() throws {\nthrow XCTSkip()\nXCTAssertNil(a)\n}\n}",
        "1 Suite A\n2 Test A > testAdds\n3 SkipInside\nasserts at [4]",
    );
}

#[test]
fn ruby() {
    let source = r#"
RSpec.describe Cart do
  context "when empty" do
    # Above.
    xit "adds" do
      expect(a).to eq 1
    end
  end
end
class CartTest < Minitest::Test
  def test_adds
    skip
    assert_equal 1, a
  end
end
"#;
    check(
        "a_spec.rb",
        source,
        "
1 Suite Cart
2 Suite Cart > when empty
4 Test Cart > when empty > adds [# Above.]
9 Suite CartTest
10 Test CartTest > test_adds
4 Skip
11 SkipInside
asserts at [5, 12]",
    );
}

#[test]
fn php() {
    let source = r#"
<?php
class CartTest {
    public function testAdds() { $this->markTestSkipped(); }
    #[Test]
    public function marked() { self::assertSame(1, $a); }
    /** @test */
    public function commented() {}
    public function helps() {}
}
it('adds', function () { expect($a)->toBe(1); })->skip();
"#;
    check(
        "CartTest.php",
        source,
        "
2 Suite CartTest
3 Test CartTest > testAdds
5 Test CartTest > marked
7 Test CartTest > commented [/** @test */]
10 Test adds
3 SkipInside
10 Skip
asserts at [5, 10]",
    );
}

#[test]
fn languages_without_a_grammar_of_their_own() {
    for (name, source) in [
        ("a_test.dart", "void main() {\n  test('adds', () {\n    expect(a, 1);\n  });\n}"),
        ("ATest.scala", "class A extends B {\n  test(\"adds\") {\n    assert(a == 1)\n  }\n}"),
        ("a_test.exs", "defmodule A do\n  test \"adds\" do\n    assert a == 1\n  end\nend"),
        ("a_spec.lua", "local a = 1\nit(\"adds\", function()\n  assert.is_true(a)\nend)"),
    ] {
        let outline = Outline::of(&path(name), source);
        let tests = outline.items.iter().filter(|it| it.kind == Kind::Test);
        let found = Vec::from_iter(tests.map(|it| (it.name(), it.lines.contains(&3))));
        assert_eq!(found, [("adds", true)], "{name}");
    }
}

#[test]
fn a_file_past_a_limit_is_partial() {
    let too_long = "it('adds', f)\n".repeat(80_000);
    let too_deep = "describe('a', () => {".repeat(5_000);
    for source in [too_long, too_deep] {
        assert_eq!(listing("a.test.js", &source), "asserts at []\npartial");
    }
    let nested = "describe('a', () => {".repeat(40) + &"})".repeat(40);
    assert_eq!(Outline::of(&path("a.test.js"), &nested).items.len(), 32);
}

#[test]
fn comments_and_the_rest_of_a_string_are_not_code() {
    for (name, source) in [
        ("a.c", "/* a\nb */\nint c; // d\n\n/* e */ int f;"),
        ("a.py", "# a\n\nb = '''\nc'''\nd"),
        ("a.vue", "<!-- a -->\n// b\nc()\n\nd()"),
    ] {
        let lines = Lines::of(&path(name), source);
        assert_eq!(Vec::from_iter((1..=6).filter(|line| lines.is_code(*line))), [3, 5], "{name}");
    }
}

#[test]
fn splicing_leaves_the_start_of_a_file_in_place() {
    let source = |name: &str| {
        format!("\u{FEFF}//! Docs.\r\n#[test]\r\nfn {name}() {{}}\r\nfn code_{name}() {{}}")
    };
    let change = [FileChange::new(path("src/a.rs"), Some(source("old")), Some(source("new")))];
    let laid = overlay(&change, &[]);
    let Overlay::Spliced(text) = &laid[0].1 else { panic!("{laid:?}") };
    let lines = Vec::from_iter(text.lines().filter(|line| !line.is_empty()));
    assert_eq!(lines, ["\u{FEFF}//! Docs.", "fn code_old() {}", "#[test]", "fn new() {}"]);
}
