//! What is public in each language, and what does and does not change it.

use insta::assert_snapshot;
use pitcrew_distiller::{Language, PublicApi, public_api};

fn api(path: &str, source: &str) -> PublicApi {
    let api = public_api(Language::from_path(path).unwrap(), source).unwrap();
    assert_eq!(api.unparsed, []);
    api
}

/// The API of the first case in a language's own tests.
fn first_case(path: &str, tests: &str) -> PublicApi {
    let (_, rest) = tests.split_once("let source = r").unwrap();
    let (source, _) = rest.split_once(";\n    assert_snapshot!").unwrap();
    api(path, source.trim_matches(['#', '"']).trim_start())
}

#[test]
fn a_refactoring_changes_nothing() {
    let cases = [
        (
            "a.rs",
            "pub use a::{b, c}; pub struct K { pub a: u8, b: u8 } pub const N: u8 = 1;
             impl K { pub fn f<T>(t: T) where T: Send {} pub fn g() { one() } }",
            "impl K { /** Goes. */ pub fn g() { two() } fn new() {} }
             pub const N: u8 = 2 - 1; pub struct K { c: u16, pub a: u8, } pub use a::{c, b,};
             impl K { pub fn f<T>(\n t: T, // Any.\n) where\n T: Send,\n { g() } }",
        ),
        (
            "a.ts",
            "export type C = 'a' | 'b'; export interface P { a: 1; b(): void }
             export const f = (n: number) => n, N = 1",
            "export const N = 1\nexport const f = (\n n: number,\n) => { return id(n) }
             export interface P {\n b(): void\n a: 1\n}\nexport type C =\n | \"a\"\n | \"b\"
             function id(n) { return n }",
        ),
        (
            "a.py",
            "def f(a, b='x'): pass\nclass K:\n  def g(self): return 1\n",
            "class K:\n    'Doc.'\n    def _h(self): pass\n    def g(self):\n        return 2\n\
             def f(\n    a,  # One.\n    b = \"x\",\n):\n    'Doc.'\n",
        ),
        (
            "a.go",
            "package p\nconst A = 1\nconst B = 2\nfunc F(a int) {}\n",
            "package p\nfunc F(\na int,\n) { g() }\nfunc g() {}\nconst (\n// B.\nB = 2\nA = 1\n)\n",
        ),
    ];
    for (path, before, after) in cases {
        assert!(api(path, before).items.len() >= 3, "{path}");
        assert_eq!(api(path, before), api(path, after), "{path}");
    }
}

#[test]
fn a_change_to_a_signature_shows() {
    let long = format!("export type T = 0{}", " | 1".repeat(1_000));
    let cases = [
        ("a.rs", "pub fn f(a: u8) {}", "pub fn f(a: u16) {}"),
        ("a.rs", "pub fn f() {}", "pub(crate) fn f() {}"),
        ("a.rs", "#[derive(Clone)] pub struct K;", "pub struct K;"),
        ("a.rs", "pub struct K { pub a: u8 }", "pub struct K { a: u8 }"),
        ("a.rs", "pub enum E { A, B }", "pub enum E { B, A }"),
        ("a.rs", "impl<T: Send> K<T> { pub fn f() {} }", "impl<T> K<T> { pub fn f() {} }"),
        ("a.ts", "export function f(a = 'x y') {}", "export function f(a = 'x  y') {}"),
        ("a.ts", "function f(a) {}\nexport { f }", "function f(a, b) {}\nexport { f }"),
        ("a.ts", &long, &format!("{long} | 2")),
        ("a.js", "module.exports = { f(a) {} }", "module.exports = { f(a, b) {} }"),
        ("a.py", "def f(a, b): pass", "def f(a, *, b): pass"),
    ];
    for (path, before, after) in cases {
        assert_ne!(api(path, before), api(path, after), "{before}");
    }
}

#[test]
fn where_the_grammar_fails_is_said() {
    let api = public_api(Language::Rust, "pub fn f() {}\nimpl K { fn (").unwrap();
    assert_eq!((api.to_string(), api.unparsed), ("pub fn f()\n".to_owned(), vec![2..=2]));
}

#[test]
fn rust() {
    let source = "
        use std::io;
        pub use shed::Broom;
        pub struct Kiln { pub heat: u32, fuel: Fuel }
        struct Fuel;
        impl Fuel { pub fn burn() {} }
        impl Kiln { pub fn new() -> Self { todo!() } pub(crate) fn cool(&self) {} }
        impl Drop for Kiln { fn drop(&mut self) {} }
        pub trait Fire { fn light(&self); }
        cfg_rt! { #[track_caller] pub fn spawn() {} }
        #[macro_export] macro_rules! fire { () => {} }
        macro_rules! hidden { () => {} }
        #[cfg(test)] mod tests { pub fn helper() {} }";
    assert_snapshot!(api("a.rs", source), @"
    impl Drop for Kiln
    pub use shed::Broom
    pub trait Fire
    pub struct Kiln
    #[macro_export] macro_rules!fire{}
    #[track_caller] pub fn spawn()
    Fire > fn light(&self)
    Kiln > pub heat:u32
    impl Drop for Kiln > fn drop(&mut self)
    impl Kiln > pub fn new()->Self
    ");
}

#[test]
fn typescript() {
    let source = "
        export * from './pots'
        export class Kiln { heat = 0; #fuel = 1; private cool() {} light(): void {} }
        export const api = { get(id: string) { return id } }
        export namespace Shed { export const broom = 1; const dust = 2 }
        const hidden = () => 1, shown = (n: number) => n
        export default shown";
    assert_snapshot!(api("a.ts", source), @r#"
    export*from "./pots"
    export class Kiln
    export namespace Shed
    export const api
    export default shown
    const shown=(n:number)=>
    Kiln > heat
    Kiln > light():void
    Shed > export const broom
    api > get(id:string)
    "#);
}

#[test]
fn python() {
    assert_snapshot!(first_case("a.py", include_str!("python.rs")), @r#"
    @register("kiln")@dataclass class Kiln(Oven)
    LIMIT:int
    type Shelf[T]=list[T]
    __all__=["Kiln", "fire"]
    def fire(pot)
    Kiln > heat:int
    Kiln > @property async def light(self, fuel:Fuel=None)->bool
    "#);
}

#[test]
fn go() {
    assert_snapshot!(first_case("a.go", include_str!("go.rs")), @r#"
    type Cone=int
    var ErrWet
    type Firer
    type Kiln[T any]
    func(k*Kiln[T]) Light(fuel Fuel, out io.Writer)(bool, error)
    const Limit
    Firer > Fire(pot Pot) error
    Kiln > Heat int`json:"heat"`
    "#);
}

#[test]
fn java() {
    assert_snapshot!(first_case("a.java", include_str!("java.rs")), @"
    @Entity public class Kiln<T extends Pot>extends Oven implements Hot
    Kiln > public interface Hot
    Kiln > public Kiln(int heat)
    Kiln > public static final int LIMIT
    Kiln > public static final int LOW
    Kiln > @Override public<R>List<R>fire(@Nullable T pot, int hours) throws IOException
    Kiln > Hot > int MAX
    Kiln > Hot > void burn()
    ");
}

#[test]
fn csharp() {
    assert_snapshot!(first_case("a.cs", include_str!("csharp.rs")), @r#"
    public delegate void Fired(Pot pot)
    public interface IHot
    [Serializable] public class Kiln<T>:Oven where T:Pot
    public record Pot(int Grams)
    IHot > void Burn()
    Kiln > public T this[int i]
    Kiln > public int Cone{get}
    Kiln > public event Action Done
    Kiln > [Obsolete("Use Light")] public async Task<bool>Fire(T pot, int hours=8)
    Kiln > public int Heat{get private set}
    Kiln > public bool IsHot
    Kiln > public Kiln(int heat)
    Kiln > public const int Limit
    Kiln > public static Kiln<T>operator+(Kiln<T>a, T b)
    "#);
}

#[test]
fn kotlin() {
    assert_snapshot!(first_case("a.kt", include_str!("kotlin.rs")), @"
    enum class Glaze
    interface Hot
    @Entity class Kiln<T:Pot>(val fuel:Fuel):Oven()
    const val LIMIT
    object Shed
    typealias Shelf=List<Pot>
    Glaze > GLOSS
    Glaze > MATT
    Hot > fun burn()
    Kiln > companion object
    Kiln > constructor()
    Kiln > @Throws(IOException::class) suspend fun fire(pot:T, hours:Int=8):Boolean
    Kiln > val isHot:Boolean get()
    Kiln > val log
    Kiln > companion object > fun cold()
    ");
}

#[test]
fn c() {
    assert_snapshot!(first_case("a.c", include_str!("c.rs")), @"
    #define FIRE(pot)
    #define KILN_H
    #define LIMIT
    int cool(int n)
    enum glaze{MATT, GLOSS}
    int kiln_light(kiln_t*kiln, int fuel)
    kiln_t*KILN_CALL kiln_new(void)
    typedef struct kiln{int heat void(*done)(int)}kiln_t
    ");
}

#[test]
fn cpp() {
    assert_snapshot!(first_case("a.cpp", include_str!("cpp.rs")), @"
    shed > enum class Glaze{kMatt, kGloss}
    shed > template<typename T>class SHED_EXPORT Kiln:public Oven
    shed > using Shelf=std::vector<Pot>
    shed > auto twice=[](int n)
    shed > Kiln > [[nodiscard]] virtual bool Fire(const T&pot, int hours=8) const=0
    shed > Kiln > explicit Kiln(int heat)
    shed > Kiln > operator bool() const
    shed > Kiln > T&operator[](int i)
    shed > Kiln > ~Kiln()=default
    ");
}

#[test]
fn ruby() {
    assert_snapshot!(first_case("a.rb", include_str!("ruby.rs")), @"
    module Shed
    Shed > class Kiln<Oven
    Shed > LIMIT
    Shed > Kiln > attr_reader:heat
    Shed > Kiln > class<<self
    Shed > Kiln > include Hot
    Shed > Kiln > def self.cold
    Shed > Kiln > def empty
    Shed > Kiln > def light(fuel, hours:8,&done)
    Shed > Kiln > class<<self > def build
    ");
}

#[test]
fn php() {
    assert_snapshot!(first_case("a.php", include_str!("php.rs")), @r#"
    enum Glaze:string
    interface Hot
    #[Entity] final class Kiln extends Oven implements Hot
    const LIMIT
    namespace Shed
    function sweep()
    Glaze > case Matt="matt"
    Hot > public function burn():void
    Kiln > use Heats
    Kiln > public const LOW
    Kiln > #[Route("/fire")] public function fire(Pot $pot, int $hours=8):bool
    "#);
}

#[test]
fn swift() {
    assert_snapshot!(first_case("a.swift", include_str!("swift.rs")), @"
    public protocol Hot
    @MainActor public final class Kiln<T>:Oven where T:Pot
    public let limit
    Hot > func burn()
    Hot > var heat:Int{get}
    Kiln > @discardableResult public func fire(_ pot:T, hours:Int=8) async throws->Bool
    Kiln > public init(heat:Int)
    Kiln > public var isHot:Bool
    public extension Kiln > func cool()
    ");
}
