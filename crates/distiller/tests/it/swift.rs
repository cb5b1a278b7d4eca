use insta::assert_snapshot;

use crate::check;

#[test]
fn declarations_properties_and_attributes() {
    let source = r"
import Foundation

public let limit = 1300
typealias Shelf = [Pot]

/// A kiln.
/// Hot.
@MainActor
public final class Kiln<T>: Oven where T: Pot {
    private var heat = 0 { didSet { log() } }
    public var isHot: Bool { heat > 600 }

    public init(heat: Int) { self.heat = heat }
    deinit { cool() }

    @discardableResult
    public func fire(
        _ pot: T,
        hours: Int = 8
    ) async throws -> Bool {
        return true
    }
    #if DEBUG
    func dump() { print(heat) }
    #endif
    subscript(i: Int) -> T { pots[i] }
}

public protocol Hot {
    var heat: Int { get }
    func burn()
}
public extension Kiln {
    func cool() { rest() }
}
enum Glaze { case matt, gloss }
";
    assert_snapshot!(check("a.swift", source), @"
    import Foundation
    public let limit=1300
    typealias Shelf=[Pot]
    /// A kiln.
    @MainActor
    public final class Kiln<T>:Oven where T:Pot{
    private var heat=0{L10}
    public var isHot:Bool{L11}
    public init(heat:Int){L13}
    deinit{L14}
    @discardableResult
    public func fire(_ pot:T,hours:Int=8)async throws->Bool{L16-22}
    #if DEBUG
    func dump(){L24}
    #endif
    subscript(i:Int)->T{L26}}
    public protocol Hot{
    var heat:Int{get}
    func burn()}
    public extension Kiln{
    func cool(){L34}}
    enum Glaze{case matt,gloss}
    ---
    Constant limit 3..=3
    Type Shelf 4..=4
    Type Kiln 8..=27
    Function Kiln::init 13..=13
    Function Kiln::deinit 14..=14
    Function Kiln::fire 16..=22
    Function Kiln::dump 24..=24
    Function Kiln::subscript 26..=26
    Type Hot 29..=32
    Function Hot::burn 31..=31
    Function Kiln::cool 34..=34
    Type Glaze 36..=36
    ");
}

#[test]
fn a_directive_within_a_class() {
    let source = r"
final class Lock {
    #if canImport(Darwin)
    private let inner = UnfairLock()
    #else
    private let inner = NSLock()
    #endif
    func hold() { inner.lock() }
}
";
    assert_snapshot!(check("a.swift", source), @"
    final class Lock{
    #if canImport(Darwin)
    private let inner=UnfairLock()
    #else
    private let inner=NSLock()
    #endif
    func hold(){L7}}
    ---
    Type Lock 1..=8
    Function Lock::hold 7..=7
    ");
}
