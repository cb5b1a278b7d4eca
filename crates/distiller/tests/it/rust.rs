use insta::assert_snapshot;

use crate::check;

#[test]
fn signatures_stay_whole() {
    let source = r"
use std::io;

/// Fires a batch.
///
/// Takes hours.
#[inline]
// Measured.
#[must_use]
pub async fn fire<P, const N: usize>(
    pots: [P; N], // in order
    heat: impl Fn(u32) -> u32,
) -> io::Result<()>
where
    P: Send,
{
    fn nested() {}
    Ok(())
}
";
    assert_snapshot!(check("a.rs", source), @"
    use std::io;
    /// Fires a batch.
    #[inline]#[must_use]pub async fn fire<P,const N:usize>(pots:[P;N],heat:impl Fn(u32)->u32,)->io::Result<()>where P:Send,{L6-18}
    ---
    Function fire 6..=18
    ");
}

#[test]
fn types_and_members() {
    let source = r#"
//! Kilns.
//! And more.
#![deny(missing_docs)]

//// A ruler.
/**
 * A kiln.
 * Hot.
 */
#[derive(Debug)]
pub struct Kiln<T> {
    ///
    /// Degrees.
    /// Celsius.
    pub heat: T,
}
enum Glaze { Matt, Gloss(u8) }
trait Fire {
    type Fuel;
    fn light(&self);
    fn cool(&self) { self.light() }
}
impl<T> Fire for &mut shed::Kiln<T> {
    const LIMIT: u32 = 1300;
    fn light(&self) {}
}
mod shed {
    extern "C" { fn abs(n: i32) -> i32; }
}
"#;
    assert_snapshot!(check("a.rs", source), @r#"
    //! Kilns.
    #![deny(missing_docs)]
    /** A kiln. */
    #[derive(Debug)]pub struct Kiln<T>{
    /// Degrees.
    pub heat:T,}
    enum Glaze{Matt,Gloss(u8)}
    trait Fire{
    type Fuel;
    fn light(&self);
    fn cool(&self){L21}}
    impl<T>Fire for&mut shed::Kiln<T>{
    const LIMIT:u32=1300;
    fn light(&self){}}
    mod shed{
    extern "C"{fn abs(n:i32)->i32;}}
    ---
    Type Kiln 10..=16
    Type Glaze 17..=17
    Type Fire 18..=22
    Type Fire::Fuel 19..=19
    Function Fire::light 20..=20
    Function Fire::cool 21..=21
    Constant Kiln::LIMIT 24..=24
    Function Kiln::light 25..=25
    Module shed 27..=29
    Function shed::abs 28..=28
    "#);
}

#[test]
fn long_initialisers_are_elided() {
    let source = r#"
const SHORT: [u8; 2] = [1, 2];
static CONES: [&str; 6] = [
    "cone six, oxidation", "cone ten, reduction", "cone four, bisque", "raku", "pit", "salt",
];
const _: () = { fn hidden() {} };
"#;
    assert_snapshot!(check("a.rs", source), @"
    const SHORT:[u8;2]=[1,2];
    static CONES:[&str;6]=[…L2-4];
    const _:()={L5};
    ---
    Constant SHORT 1..=1
    Constant CONES 2..=4
    ");
}

#[test]
fn items_in_macro_blocks() {
    let source = r"
cfg_rt! {
    /// Spawns.
    /// Soon.
    pub fn spawn() { run() }

    cfg_net! { impl Kiln { fn dial(&self) { ring() } } }
}
impl Kiln {
    cfg_rt! { fn wait(&self) { park() } }
}
cfg_if! {
    if #[cfg(unix)] { fn os() { unix() } } else { fn os() { other() } }
}
thread_local!(static HEAT: u32 = 0);
impl_cone!(u8, u16);
#[macro_export]
macro_rules! cfg_rt {
    ($($item:item)*) => { $($item)* };
}
";
    assert_snapshot!(check("a.rs", source), @"
    cfg_rt!{
    /// Spawns.
    pub fn spawn(){L4}
    cfg_net!{impl Kiln{fn dial(&self){L6}}}}
    impl Kiln{
    cfg_rt!{fn wait(&self){L9}}}
    cfg_if!{
    if #[cfg(unix)]{fn os(){L12}}else{fn os(){L12}}}
    thread_local!(static HEAT:u32=0);
    impl_cone!(u8,u16);
    #[macro_export]macro_rules! cfg_rt{L16-19}
    ---
    Function spawn 4..=4
    Function Kiln::dial 6..=6
    Function Kiln::wait 9..=9
    Function os 12..=12
    Function os 12..=12
    Constant HEAT 14..=14
    Macro cfg_rt 16..=19
    ");
}

#[test]
fn a_macro_with_syntax_of_its_own_keeps_its_signatures() {
    let source = r"
mock! {
    pub Kiln {
        pub fn light(&self) -> bool;
    }
}
";
    assert_snapshot!(check("a.rs", source), @"
    mock!{
    pub Kiln { // unparsed, kept as written: L2
    pub fn light(&self)->bool;}}
    ---
    Function light 3..=3
    unparsed 2..=2
    ");
}

#[test]
fn test_modules_collapse() {
    let source = r"
#[cfg(test)]
mod tests {
    #[test]
    fn fires() {}
}
#[cfg(all(test, unix))]
mod unix { fn fires() {} }
#[cfg(not(test))]
mod real { fn fires() { burn() } }
#[cfg(test)]
mod elsewhere;
";
    assert_snapshot!(check("a.rs", source), @"
    #[cfg(test)]mod tests{L1-5}
    #[cfg(all(test,unix))]mod unix{L6-7}
    #[cfg(not(test))]mod real{fn fires(){L9}}
    #[cfg(test)]mod elsewhere;
    ---
    Module tests 1..=5
    Module unix 6..=7
    Module real 8..=9
    Function real::fires 9..=9
    Module elsewhere 10..=11
    ");
}

#[test]
fn what_the_grammar_cannot_follow_is_kept() {
    let source = r#"
fn before() { one() }
unsafe extern "C" {
    pub safe fn sqrt(x: f64) -> f64;
}
fn broken() {
    let = ;
}
fn after() { two() }
"#;
    assert_snapshot!(check("a.rs", source), @r#"
    fn before(){L1}
    unsafe extern "C"{
    pub safe fn sqrt(x: f64) -> f64; // unparsed, kept as written: L3
    }
    fn broken(){ // unparsed, kept as written: L5-7
        let = ;
    }
    fn after(){L8}
    ---
    Function before 1..=1
    Function sqrt 3..=3
    Function broken 5..=7
    Function after 8..=8
    unparsed 3..=3
    unparsed 5..=7
    "#);
}

#[test]
fn a_file_that_stops_halfway() {
    let source = r"
fn before() { one() }
impl Kiln {
    fn light(&self) {
        match self.fuel {
            Gas => call(
";
    assert_snapshot!(check("a.rs", source), @"
    fn before(){L1}
    impl Kiln { // unparsed, kept as written: L2-5
        fn light(&self) {
            match self.fuel {
                Gas => call(
    ---
    Function before 1..=1
    unparsed 2..=5
    ");
}

#[test]
fn neighbouring_imports_share_their_root() {
    let source = r"
use std::fmt;
use std::{
    io::{self, Read},
    mem,
};
use std::sync::Arc as Shared;
#[cfg(unix)]
use std::os::unix;
use std::ptr;
pub use std::str;
use crate::kiln::*;
";
    assert_snapshot!(check("a.rs", source), @"
    use std::{fmt,io::{self,Read},mem,sync::Arc as Shared};
    #[cfg(unix)]use std::os::unix;
    use std::ptr;
    pub use std::str;
    use crate::kiln::*;
    ---
    ");
}

#[test]
fn brackets_in_literals_and_comments_do_not_end_a_body() {
    let source = r###"
/// Quotes things, which takes
/// a good many more words than one line can hold.
///
fn quote<'a>(text: &'a str) -> Grid<{ ROWS_OF_THE_GRID * COLUMNS_OF_THE_GRID }> {
    let (open, close, quote) = ('{', '}', '\''); // }
}
fn raw(hook: fn(u8)) {
    /* } /* } */ } */ (r##"}"#}"##, "\"}", b'}', r#type, 'é')
}
trait Last { fn required(); const N: [u8; 1] = [1]; }
"###;
    assert_snapshot!(check("a.rs", source), @"
    /// Quotes things, which takes
    fn quote<'a>(text:&'a str)->Grid<{ROWS_OF_THE_GRID*COLUMNS_OF_THE_GRID}>{L4-6}
    fn raw(hook:fn(u8)){L7-9}
    trait Last{fn required();const N:[u8;1]=[1];}
    ---
    Function quote 4..=6
    Function raw 7..=9
    Type Last 10..=10
    Function Last::required 10..=10
    Constant Last::N 10..=10
    ");
}

#[test]
fn a_lost_brace_hides_no_declaration() {
    let source = r"
impl Kiln {
    fn light(&self) {
        if self.is_wet() { dry();
    }
    fn cool(&self) { wait() }
}
";
    assert_snapshot!(check("a.rs", source), @"
    impl Kiln{ // unparsed, kept as written: L1-6
        fn light(&self) {
            if self.is_wet() { dry();
        }
        fn cool(&self) { wait() }
    }
    ---
    Function Kiln::light 2..=6
    unparsed 1..=6
    ");
}
